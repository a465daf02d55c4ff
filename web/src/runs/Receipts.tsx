import type { PermitFragment } from "../api/generated/graphql";
import { Badge, Status } from "../ui/Badge";
import { Json } from "../ui/Code";
import { Time } from "../ui/Time";

type Receipt = PermitFragment["receipts"][number];

const promptAnswers = {
  UNANSWERED: "Asked in the agent's own prompt; no answer was reported",
  APPROVED: "Approved in the agent's own prompt",
  REFUSED: "Refused in the agent's own prompt",
};

export function authorOf({ source, author }: Receipt): string {
  return { EXECUTOR: "The agent", SERVICE: `The service ${author}`, PERSON: author }[source];
}

function Says({ receipt: { id, source, status }, permit }: { receipt: Receipt; permit: PermitFragment }) {
  if (source !== "PERSON") {
    return status === "UNKNOWN" && permit.outcome !== null ? <Badge>Could not tell</Badge> : <Status of={status} />;
  }
  const stated = status === "SUCCEEDED" ? "It happened" : "It did not happen";
  return id === permit.statement?.id ? <Badge tone="accent">{stated}</Badge> : <Badge>{stated}, since corrected</Badge>;
}

/** What has been said about a permit's action, and by whom. */
export function Receipts({ permit }: { permit: PermitFragment }) {
  if (!permit.claimed) return <p className="muted">Its permit was not claimed.</p>;
  return (
    <div className="stack tight">
      {permit.outcome === null && <Badge tone="warn">Unconfirmed: it may have happened</Badge>}
      {permit.disputed && <Badge tone="bad">The receipts contradict each other</Badge>}
      {permit.approvedBy && <small>Approved by {permit.approvedBy}</small>}
      {permit.promptAnswer && <small>{promptAnswers[permit.promptAnswer]}</small>}
      {permit.grantId && <small className="text">Allowed by the standing grant {permit.grantId}</small>}
      {permit.receipts.length === 0 && <small>The agent has not reported what came of it</small>}
      {permit.receipts.map((receipt) => (
        <div key={receipt.id}>
          <div className="row">
            <Says receipt={receipt} permit={permit} />
            <small>
              {authorOf(receipt)} · <Time at={receipt.createdAt} />
            </small>
          </div>
          <p className="text">{receipt.note ?? receipt.reference}</p>
          {receipt.result !== null && (
            <details>
              <summary>Result</summary>
              <Json value={receipt.result} />
            </details>
          )}
        </div>
      ))}
      {permit.unresolved && permit.service && (
        <small>It needs a definite receipt from the service {permit.service}. Nobody can stand in for that.</small>
      )}
    </div>
  );
}
