import type { PermitFragment } from "../api/generated/graphql";
import { Badge, Status } from "../ui/Badge";
import { Json } from "../ui/Code";
import { Time } from "../ui/Time";
import { words } from "../ui/words";

/** What has been said about a permit's action, and by whom. */
export function Receipts({ permit }: { permit: PermitFragment }) {
  if (!permit.claimed) return <p className="muted">Its permit was not claimed.</p>;
  return (
    <div className="stack tight">
      {permit.outcome === null && <Badge tone="warn">Unconfirmed: it may have happened</Badge>}
      {permit.disputed && <Badge tone="bad">The receipts contradict each other</Badge>}
      {permit.approvedBy && <small>Approved by {permit.approvedBy}</small>}
      {permit.receipts.map((receipt, i) => (
        <div key={i}>
          <div className="row">
            <Status of={receipt.status} />
            <small>
              {receipt.source === "EXECUTOR" ? "Executor" : `${words(receipt.source)} ${receipt.author}`} ·{" "}
              <Time at={receipt.createdAt} />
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
