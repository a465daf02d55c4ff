import { keepPreviousData } from "@tanstack/react-query";
import { Link } from "wouter";
import { useData } from "../api/cache";
import { itemStates } from "../api/enums";
import { OrderDocument, type OrderQuery } from "../api/generated/graphql";
import { useCan } from "../app/caller";
import { usePlace } from "../app/paths";
import { EraseOrder, ErasedNotice } from "../erasure/Erasure";
import { Status, toneOf } from "../ui/Badge";
import { ChoiceDialog } from "../ui/ChoiceDialog";
import { Facts } from "../ui/Facts";
import { Filter } from "../ui/filters";
import { Labels } from "../ui/Labels";
import { List } from "../ui/List";
import { ObjectPage } from "../ui/ObjectPage";
import { Page, Section } from "../ui/Page";
import { useSearch } from "../ui/search";
import { Time } from "../ui/Time";
import { Step, Timeline } from "../ui/Timeline";
import { describeUsage } from "../ui/usage";
import { words } from "../ui/words";
import { BudgetDialog, describeBudget } from "./budget";
import { Glance, itemsIn } from "./Glance";
import { Items, nameOfState } from "./Items";
import { orderChoices } from "./orderChoices";
import { OrderStatus } from "./OrderStatus";
import { ProposedItems } from "./ProposedItems";
import { ReplanRefusal } from "./ReplanRefusal";

type Order = NonNullable<OrderQuery["workOrder"]>;

/** A night's backlog fits on one page. */
const itemsPerPage = 100;

/** A replan that adds nothing ends without an event in any feed, and a run spends without one. */
function pollInterval(order?: Order | null): number | false {
  if (order?.replans.some(({ status }) => status === "RUNNING")) return 2_000;
  return order && itemsIn(order, "WORKING") > 0 ? 15_000 : false;
}

export function OrderScreen() {
  const { id, paths } = usePlace();
  const search = useSearch();
  const query = useData(
    OrderDocument,
    { id, state: search.oneOf("show", itemStates), ...search.window("oldest", itemsPerPage) },
    { placeholderData: keepPreviousData, refetchInterval: ({ state }) => pollInterval(state.data?.workOrder) },
  );
  const parent = { label: "Work orders", href: paths.orders };
  return (
    <ObjectPage what="work order" parent={parent} query={query} pick={({ workOrder }) => workOrder}>
      {(order) => (
        <Page
          title={order.goal}
          parent={parent}
          badge={<OrderStatus order={order} />}
          actions={order.endedAt ? <EraseOrder order={order} /> : <Controls order={order} />}
        >
          <Labels of={order.labels} list={paths.orders} />
          <div className="stack loose">
            <ErasedNotice erasure={order.erasure} />
            <Glance order={order} />
            {!order.endedAt && <ReplanRefusal order={order} />}
            {order.toSettle.nodes.length > 0 && (
              <Section title="Proposed" about="The planner's new items wait until a person accepts or rejects them.">
                <ProposedItems orderId={order.id} items={order.toSettle.nodes} />
              </Section>
            )}
            <Pressing order={order} />
            <Section
              title="Items"
              actions={
                <div className="filters">
                  <Filter name="show" label="Show" options={itemStates} describe={nameOfState} />
                </div>
              }
            >
              <List query={query} pick={() => order.page} from="oldest" empty={null}>
                {(items) => <Items label="Items" items={items} />}
              </List>
            </Section>
            {order.replans.length > 0 && <Replans order={order} />}
            <div className="panel">
              <Facts
                of={{
                  "Replans left": order.replansLeft,
                  Autonomy: order.autonomy
                    ? `${words(order.autonomy)} at most`
                    : `The factory's: ${order.factory.planner.autonomy.toLowerCase()}`,
                  Budget: describeBudget(order.budget),
                  Usage: describeUsage(order.effort.usage),
                  Ordered: <Time at={order.createdAt} />,
                  "Ordered by": order.orderedBy,
                  Ended: order.endedAt && <Time at={order.endedAt} />,
                  ID: <code>{order.id}</code>,
                }}
              />
            </div>
          </div>
        </Page>
      )}
    </ObjectPage>
  );
}

function Controls({ order }: { order: Order }) {
  if (!useCan("OPERATE")) return null;
  return (
    <>
      {orderChoices(order).map((choice) => (
        <ChoiceDialog key={choice.key} choice={choice} />
      ))}
      <BudgetDialog order={order} opener="Budget" />
    </>
  );
}

/** The items that only a person can move on, and those that wait for them. Proposed ones have their own section. */
function Pressing({ order }: { order: Order }) {
  const proposed = new Set(order.toSettle.nodes.map(({ id }) => id));
  const items = order.pressing.nodes.filter(({ id }) => !proposed.has(id));
  const [all, blocked] = [itemsIn(order, "NEEDS_PERSON", "DROPPED") - proposed.size, itemsIn(order, "BLOCKED")];
  const byCause = Map.groupBy(order.blocked.nodes, ({ blockedBy }) => blockedBy.join(", "));
  if (items.length === 0) return null;
  return (
    <Section title="Needs you" about={all > items.length && `The first ${items.length} of ${all}.`}>
      <Items label="What needs you" items={items} />
      {[...byCause].map(([cause, waiting]) => (
        <p key={cause} className="text muted">
          Only waiting for {cause}: {waiting.map(({ key }) => key).join(", ")}
        </p>
      ))}
      {blocked > order.blocked.nodes.length && (
        <p className="muted">
          Those are the first {order.blocked.nodes.length} of {blocked} that wait.
        </p>
      )}
    </Section>
  );
}

function Replans({ order }: { order: Order }) {
  const { paths } = usePlace();
  return (
    <Section title="Replans">
      <Timeline>
        {order.replans.map(({ id, status, reason, createdAt, run, decision }) => (
          <Step
            key={id}
            tone={toneOf(status)}
            at={createdAt}
            title={
              <>
                <Status of={status} />
                {decision ? <Link href={paths.decision(decision.id)}>From a decision</Link> : "Asked for by a person"}
                {run && <Link href={paths.run(run.id)}>The planner's run</Link>}
              </>
            }
          >
            <p className="text">{reason}</p>
          </Step>
        ))}
      </Timeline>
    </Section>
  );
}
