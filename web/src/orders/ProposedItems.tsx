import { ItemAcceptDocument, ItemRejectDocument, type ItemFragment } from "../api/generated/graphql";
import { request } from "../api/request";
import { useCan } from "../app/caller";
import { ActionButton } from "../ui/ActionButton";
import { Badge } from "../ui/Badge";
import { keepHeight, useSteadyRows } from "../ui/steady";

/** Returns the items that can be reached from one by following links, without that one. */
function reachedFrom(item: ItemFragment, linksOf: (item: ItemFragment) => ItemFragment[]): ItemFragment[] {
  const reached = new Set([item]);
  for (const each of reached) linksOf(each).forEach((linked) => reached.add(linked));
  return [...reached].slice(1);
}

/** An item is accepted with the proposed items that it waits for, and rejected with those that wait for it. */
function companionsAmong(items: ItemFragment[]) {
  const byKey = new Map(items.map((item) => [item.key, item]));
  const needs = (item: ItemFragment) => item.dependsOn.flatMap((key) => byKey.get(key) ?? []);
  const dependents = new Map(items.map(({ key }): [string, ItemFragment[]] => [key, []]));
  for (const item of items) item.dependsOn.forEach((key) => dependents.get(key)?.push(item));
  return (item: ItemFragment) => ({
    Accept: reachedFrom(item, needs),
    Reject: reachedFrom(item, ({ key }) => dependents.get(key) ?? []),
  });
}

const verbs = [
  { verb: "Accept", done: "Accepted", send: (input: Settled) => request(ItemAcceptDocument, { input }) },
  { verb: "Reject", done: "Rejected", send: (input: Settled) => request(ItemRejectDocument, { input }) },
] as const;

interface Settled {
  workOrderId: string;
  itemIds: string[];
}

const mostNamed = 3;

const nameAll = (items: ItemFragment[]) =>
  items.length > mostNamed ? `${items.length} others` : items.map(({ key }) => key).join(", ");

/** What the planner proposes, with buttons to settle each item and those that must go with it. */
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
  const companionsOf = companionsAmong(items);
  return (
    <ul className="rows">
      {rows.map((item) => {
        const { id, key, title, intake, covers, dependsOn, guidance, gone } = item;
        const companions = companionsOf(item);
        return (
          <li key={id} ref={keepHeight}>
            <div>
              <strong className="text">{title}</strong>
              <p className="text muted">
                <code>{key}</code> · at {intake} · covers {covers.map(({ key }) => key).join(", ")}
                {dependsOn.length > 0 && ` · after ${dependsOn.join(", ")}`}
              </p>
              {guidance && <p className="text muted">{guidance}</p>}
              {canOperate && !gone && (
                <small className="text">
                  {verbs
                    .filter(({ verb }) => companions[verb].length > 0)
                    .map(({ verb }) => `${verb} takes ${nameAll(companions[verb])} with it.`)
                    .join(" ")}
                </small>
              )}
            </div>
            {gone && <Badge>Settled</Badge>}
            {canOperate && !gone && (
              <div className="row end">
                {verbs.map(({ verb, done, send }) => {
                  const others = companions[verb];
                  const also = others.length > 0 ? ` with ${nameAll(others)}` : "";
                  return (
                    <ActionButton
                      key={verb}
                      label={`${verb} ${title}${also}`}
                      done={done}
                      action={() => send({ workOrderId: orderId, itemIds: [id, ...others.map((other) => other.id)] })}
                    >
                      {verb}
                    </ActionButton>
                  );
                })}
              </div>
            )}
          </li>
        );
      })}
    </ul>
  );
}
