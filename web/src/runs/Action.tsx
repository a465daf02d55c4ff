import type { Effect, ProposalFragment } from "../api/generated/graphql";
import { formatJson } from "../api/json";
import { Badge, type Tone } from "../ui/Badge";
import { reveal } from "../ui/Code";
import { words } from "../ui/words";

const effectTones: Record<Effect, Tone> = { READ: "neutral", LOCAL: "neutral", WRITE: "warn", TRANSACTION: "bad" };

/** A script or a file is shown by its lines. All else is JSON, so that "900" and 900 differ. */
function formatArgument(value: unknown): string {
  return typeof value === "string" && value.includes("\n") ? value : formatJson(value);
}

/** An exact action, with nothing left out. */
export function Action({ proposal, effect }: { proposal: ProposalFragment; effect?: Effect | null }) {
  const given = proposal.arguments;
  const named: [string, unknown][] =
    given && typeof given === "object" && !Array.isArray(given) ? Object.entries(given) : [["arguments", given]];
  return (
    <div className="action">
      <div className="row">
        <strong>{reveal(proposal.action)}</strong>
        {effect && <Badge tone={effectTones[effect]}>{words(effect)}</Badge>}
        <small className="end" title={`Action digest ${proposal.actionDigest}`}>
          {proposal.actionDigest.slice(0, 8)}
        </small>
      </div>
      {named.length > 0 && (
        <dl>
          {named.map(([name, value]) => (
            <div key={name}>
              <dt>{reveal(name)}</dt>
              <dd>{reveal(formatArgument(value))}</dd>
            </div>
          ))}
        </dl>
      )}
    </div>
  );
}
