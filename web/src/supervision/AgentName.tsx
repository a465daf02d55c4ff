import { Link } from "wouter";
import type { LadderFragment } from "../api/generated/graphql";
import { usePlace } from "../app/paths";
import { Badge } from "../ui/Badge";

/** An agent with its model, or what happens without one. */
export function AgentName({ factory, name, none }: { factory: LadderFragment; name: string | null; none: string }) {
  const { paths } = usePlace();
  const agent = factory.agents.find((candidate) => candidate.name === name);
  if (!agent) return <span className="muted">{none}</span>;
  return (
    <span className="row">
      <Link href={`${paths.agents}?agent=${agent.name}`}>{agent.name}</Link>
      <small>
        on <code>{agent.effectiveModels.join(", ")}</code>
      </small>
      {!agent.enabled && <Badge tone="warn">Disabled</Badge>}
    </span>
  );
}
