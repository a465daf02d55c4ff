import { ArrowRight } from "lucide-react";
import { Link } from "wouter";
import { tiers } from "../api/enums";
import type { Tier } from "../api/generated/graphql";
import { usePlace } from "../app/paths";
import { rungTones } from "../decisions/wording";

const rungs: Record<Tier, { title: string; who: string; may: string }> = {
  WORKFLOW: {
    title: "Workflow supervisor",
    who: "Or a specialist for the failure.",
    may: "May retry, hand off or wait.",
  },
  FACTORY: {
    title: "Factory supervisor",
    who: "One for the whole factory.",
    may: "May reroute, reassign, pause the order or replan. Never retries.",
  },
  PERSON: { title: "A person", who: "An owner or operator.", may: "May do any of those, or drop the work." },
};

/** The ladder as a staircase, with the decisions that are open on each step. */
export function LadderPicture({ open }: { open: Record<Tier, { totalCount: number }> }) {
  const { paths } = usePlace();
  return (
    <figure className="stack">
      <ol className="ladder">
        <li data-tone="neutral">
          <h3>The station's own rules</h3>
          <p>Retries, then a fallback queue. When they run out, the card is stuck.</p>
        </li>
        {tiers.map((tier) => (
          <li key={tier} data-tone={rungTones[tier]}>
            <ArrowRight />
            <h3>{rungs[tier].title}</h3>
            <p>{rungs[tier].who}</p>
            <p>{rungs[tier].may}</p>
            <Link href={`${paths.decisions}?rung=${tier}`}>{open[tier].totalCount} open</Link>
          </li>
        ))}
      </ol>
      <figcaption className="muted">
        Work climbs when a supervisor passes it up, reaches its limit or is absent, and it never comes back down. Code
        decides whose turn it is and lists the options; a model can only pick one of them.
      </figcaption>
    </figure>
  );
}
