import type { Effect, ProposalFragment } from "../api/generated/graphql";
import { formatJson } from "../api/json";
import { Badge, type Tone } from "../ui/Badge";
import { reveal } from "../text/reveal";
import { words } from "../ui/words";

const effectTones: Record<Effect, Tone> = { READ: "neutral", LOCAL: "neutral", WRITE: "warn", TRANSACTION: "bad" };

/** A script or a file is shown by its lines. All else is JSON, so that "900" and 900 differ. */
function formatArgument(value: unknown): string {
  return typeof value === "string" && value.includes("\n") ? value : formatJson(value);
}

/** The server rewrites an argument that only looks like this, so an agent cannot forge one. */
const mask = /(\[secret:[a-z0-9-]{1,48}:[0-9a-f]{8}\])/;

function Argument({ value }: { value: unknown }) {
  return reveal(formatArgument(value))
    .split(mask)
    .map((part, i) =>
      i % 2 === 0 ? (
        part
      ) : (
        <mark key={i} title="A secret stands here. The same secret always has the same mask.">
          {part}
        </mark>
      ),
    );
}

/** An exact action, with nothing left out but its secrets. */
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
              <dd>
                <Argument value={value} />
              </dd>
            </div>
          ))}
        </dl>
      )}
    </div>
  );
}
