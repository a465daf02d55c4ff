import { ItemAcceptDocument, ItemRejectDocument, type ItemFragment } from "../api/generated/graphql";
import { request } from "../api/request";
import { useCan } from "../app/caller";
import { ActionButton } from "../ui/ActionButton";
import { Badge } from "../ui/Badge";
import { keepHeight, useSteadyRows } from "../ui/steady";

/** What the planner proposes, with buttons to settle each item by itself. */
export function ProposedItems({
  orderId,
  items,
  buttons = true,
}: {
  orderId: string;
  items: ItemFragment[];
  buttons?: boolean;
}) {
  const canOperate = useCan("OPERATE") && buttons;
  const rows = useSteadyRows(items);
  return (
    <ul className="rows">
      {rows.map(({ id, title, intake, covers, dependsOn, guidance, gone }) => {
        const input = { workOrderId: orderId, itemIds: [id] };
        return (
          <li key={id} ref={keepHeight}>
            <div>
              <strong className="text">{title}</strong>
              <p className="muted">
                At {intake} · covers {covers.map(({ key }) => key).join(", ")}
                {dependsOn.length > 0 && ` · after ${dependsOn.join(", ")}`}
              </p>
              {guidance && <p className="text muted">{guidance}</p>}
            </div>
            {gone && <Badge>Settled</Badge>}
            {canOperate && !gone && (
              <div className="row end">
                <ActionButton
                  label={`Accept ${title}`}
                  done="Accepted"
                  action={() => request(ItemAcceptDocument, { input })}
                >
                  Accept
                </ActionButton>
                <ActionButton
                  label={`Reject ${title}`}
                  done="Rejected"
                  action={() => request(ItemRejectDocument, { input })}
                >
                  Reject
                </ActionButton>
              </div>
            )}
          </li>
        );
      })}
    </ul>
  );
}
