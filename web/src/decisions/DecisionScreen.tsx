import { Link } from "wouter";
import { useData } from "../api/cache";
import { DecisionDocument, type DecisionFragment, type OpenDecisionFragment } from "../api/generated/graphql";
import { nodeOf } from "../api/node";
import { useCan } from "../app/caller";
import { usePlace } from "../app/paths";
import { PieceDispatches } from "../runs/Dispatch";
import { pollEveryMs, usePieceDispatches } from "../runs/piece";
import { reconcileChoices } from "../runs/runChoices";
import { Status } from "../ui/Badge";
import { Choices } from "../ui/Choices";
import { Facts } from "../ui/Facts";
import { Loading } from "../ui/Loaded";
import { ErrorNotice } from "../ui/Notice";
import { NotOpen } from "../ui/NotOpen";
import { ObjectPage } from "../ui/ObjectPage";
import { Page, Section } from "../ui/Page";
import { Timeline } from "../ui/Timeline";
import { words } from "../ui/words";
import { decisionChoices } from "./decisionChoices";
import { DecisionStep } from "./DecisionStep";
import { describeOption, isOpen, verdictOf } from "./wording";

/** A decision's parents from the first one down, and then the decision. */
function Chain({ decision }: { decision: DecisionFragment }) {
  const { paths } = usePlace();
  const parent = useData(DecisionDocument, { id: decision.parent?.id ?? "" }, { enabled: decision.parent !== null });
  const found = parent.data && nodeOf(parent.data);
  return (
    <>
      {found && <Chain decision={found} />}
      {!found && parent.error && (
        <li>
          <ErrorNotice error={parent.error} />
        </li>
      )}
      <DecisionStep decision={decision} paths={paths} />
    </>
  );
}

function OpenNow({ decision }: { decision: OpenDecisionFragment }) {
  const dispatches = usePieceDispatches(decision.rootCard?.id);
  if (!dispatches) return <Loading />;
  return (
    <Section title="Open now">
      <PieceDispatches permits={dispatches} />
      {decision.options.some(({ action }) => action === "REPLAN") && (
        <NotOpen controls={["Replan"]} why={decision.workOrder.replanRefusal} />
      )}
      <Choices choices={[...dispatches.flatMap(reconcileChoices), ...decisionChoices(decision)]} />
    </Section>
  );
}

export function DecisionScreen() {
  const { id, paths } = usePlace();
  const query = useData(
    DecisionDocument,
    { id },
    {
      refetchInterval: ({ state }) => state.data !== undefined && nodeOf(state.data)?.settledAt === null && pollEveryMs,
    },
  );
  const canOperate = useCan("OPERATE");
  const parent = { label: "Decisions", href: paths.decisions };
  return (
    <ObjectPage what="decision" parent={parent} query={query} pick={(data) => nodeOf(data)}>
      {(decision) => (
        <Page title={verdictOf(decision)} parent={parent} badge={<Status of={decision.status} />} narrow>
          <div className="panel stack">
            <p className="text">{decision.situation}</p>
            <Facts
              of={{
                Card: decision.card && <Link href={paths.card(decision.card.id)}>{decision.card.title}</Link>,
                "Work order": <Link href={paths.order(decision.workOrder.id)}>{decision.workOrder.goal}</Link>,
                "Opened by": words(decision.trigger),
                Failure: decision.failureClass && `${words(decision.failureClass)}: ${decision.failureCode ?? ""}`,
                "On offer": decision.options.map(describeOption).join(", "),
                "Decided by": words(decision.decidedBy),
                Reason: decision.reason,
                Guidance: decision.guidance,
                "The work then": decision.outcome && <Status of={decision.outcome} />,
                Run: decision.run && <Link href={paths.run(decision.run.id)}>The supervisor's run and its inputs</Link>,
                ID: <code>{decision.id}</code>,
              }}
            />
          </div>
          <Section title="How it got here">
            <Timeline>
              <Chain decision={decision} />
            </Timeline>
          </Section>
          {canOperate && isOpen(decision) && <OpenNow decision={decision} />}
        </Page>
      )}
    </ObjectPage>
  );
}
