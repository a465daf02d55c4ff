import { keepPreviousData } from "@tanstack/react-query";
import { Link } from "wouter";
import { useData } from "../api/cache";
import { OrderDocument, type ItemFragment, type OrderQuery } from "../api/generated/graphql";
import { useCan } from "../app/caller";
import { usePlace } from "../app/paths";
import { Status, toneOf } from "../ui/Badge";
import { ChoiceDialog } from "../ui/ChoiceDialog";
import { Facts } from "../ui/Facts";
import { Filter, List } from "../ui/List";
import { ObjectPage } from "../ui/ObjectPage";
import { Page, Section } from "../ui/Page";
import { useSearch } from "../ui/search";
import { Table } from "../ui/Table";
import { Time } from "../ui/Time";
import { Step, Timeline } from "../ui/Timeline";
import { describeUsage } from "../ui/usage";
import { words } from "../ui/words";
import { BudgetDialog, describeBudget } from "./budget";
import { orderChoices } from "./orderChoices";
import { Progress } from "./Progress";
import { ProposedItems } from "./ProposedItems";

type Order = NonNullable<OrderQuery["workOrder"]>;

/** A replan that adds nothing ends without an event in any feed. */
const pollEveryMs = 2_000;

const isReplanning = (order?: Order | null) => order?.replans.some(({ status }) => status === "RUNNING") ?? false;

export function OrderScreen() {
  const { id, paths } = usePlace();
  const search = useSearch();
  const query = useData(
    OrderDocument,
    { id, onlyMet: search.text("show") === "met", ...search.window("oldest") },
    {
      placeholderData: keepPreviousData,
      refetchInterval: ({ state }) => isReplanning(state.data?.workOrder) && pollEveryMs,
    },
  );
  const parent = { label: "Work orders", href: paths.orders };
  return (
    <ObjectPage what="work order" parent={parent} query={query} pick={({ workOrder }) => workOrder}>
      {(order) => (
        <Page
          title={order.goal}
          parent={parent}
          badge={<Status of={order.status} />}
          actions={<Controls order={order} />}
        >
          <div className="with-aside">
            <div className="stack loose">
              {order.toSettle.nodes.length > 0 && (
                <Section title="Proposed" about="The planner's new items wait until a person accepts or rejects them.">
                  <ProposedItems orderId={order.id} items={order.toSettle.nodes} />
                </Section>
              )}
              {order.unmet.totalCount > 0 && (
                <Section
                  title="Unmet"
                  about={
                    order.unmet.totalCount > order.firstUnmet.nodes.length &&
                    `The first ${order.firstUnmet.nodes.length} of ${order.unmet.totalCount}.`
                  }
                >
                  <Items label="Unmet items" items={order.firstUnmet.nodes} />
                </Section>
              )}
              <Section
                title="Items"
                actions={
                  <div className="filters">
                    <Filter name="show" label="Show" options={["met"]} describe={words} />
                  </div>
                }
              >
                <List query={query} pick={() => order.metPage ?? order.page} from="oldest" empty={null}>
                  {(items) => <Items label="Items" items={items} />}
                </List>
              </Section>
              {order.replans.length > 0 && <Replans order={order} />}
            </div>
            <div className="panel aside">
              <Facts
                of={{
                  Progress: <Progress order={order} />,
                  "Replans left": order.replansLeft,
                  Autonomy: order.autonomy
                    ? `${words(order.autonomy)} at most`
                    : `The factory's: ${order.factory.planner.autonomy.toLowerCase()}`,
                  Budget: describeBudget(order.budget),
                  Usage: describeUsage(order.usage),
                  Ordered: <Time at={order.createdAt} />,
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
  if (!useCan("OPERATE") || order.endedAt) return null;
  return (
    <>
      {orderChoices(order).map((choice) => (
        <ChoiceDialog key={choice.key} choice={choice} />
      ))}
      <BudgetDialog order={order} opener="Budget" />
    </>
  );
}

function noteOn({ status, unmetReason, dependsOn, covers }: ItemFragment): string {
  if (unmetReason) return unmetReason;
  if (status === "WAITING") return `Waits for ${dependsOn.join(", ")}`;
  return covers.length > 0 ? `Covers ${covers.map(({ key }) => key).join(", ")}` : "";
}

function Items({ label, items }: { label: string; items: ItemFragment[] }) {
  const { paths } = usePlace();
  return (
    <Table
      label={label}
      rows={items}
      rowKey={({ id }) => id}
      main="Item"
      columns={{
        Status: (item) => <Status of={item.status} />,
        Item: (item) => (
          <>
            {item.card ? <Link href={paths.card(item.card.id)}>{item.title}</Link> : item.title}
            <small className="text clamp">{noteOn(item)}</small>
          </>
        ),
        Key: (item) => <code>{item.key}</code>,
        Intake: (item) => item.intake,
      }}
    />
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
