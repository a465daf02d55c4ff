import type { ReactNode } from "react";
import { Link } from "wouter";
import type { EntryFragment } from "../api/generated/graphql";
import { useCan } from "../app/caller";
import { pathsOf } from "../app/paths";
import { History } from "../cards/History";
import { BudgetDialog } from "../orders/budget";
import { ProposedItems } from "../orders/ProposedItems";
import { ReplanRefusal } from "../orders/ReplanRefusal";
import { Dispatches, PieceDispatches } from "../runs/Dispatch";
import { Excerpt } from "../runs/Excerpt";
import { withWholeCause } from "../runs/failure";
import { isCleared } from "../runs/guidance";
import { PauseNotice } from "../runs/PauseNotice";
import { dispatchesOf } from "../runs/piece";
import { Stop } from "../runs/Stop";
import { Choices, type Choice, type OnSettled } from "../ui/Choices";
import { CapEntry } from "./CapEntry";
import { entryChoices } from "./entryChoices";
import { headlineOf } from "./headline";
import { HoldProgress } from "./HoldProgress";
import { Settled } from "./Settled";

function Part({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className="part" role="group" aria-label={title}>
      <h3>{title}</h3>
      <div className="stack">{children}</div>
    </div>
  );
}

function WhatHappened({ entry }: { entry: EntryFragment }) {
  const [last] = entry.card?.runs.nodes ?? [];
  // The decision's situation does not say which action the policy or the guardian stopped.
  const denied =
    last?.stopContext?.category === "POLICY" && last.stopContext.reasonCode === entry.decision?.failureCode;
  const stopped = entry.kind === "PAUSED_RUN" ? entry.run : denied && last;
  if (stopped) {
    const shown = [...dispatchesOf(stopped), stopped.heldRepeats].map((permit) => permit?.id);
    return (
      <>
        {isCleared(stopped) && <p className="text">{headlineOf(entry).why}</p>}
        <Stop run={stopped} />
        <PieceDispatches permits={entry.dispatches.filter(({ id }) => !shown.includes(id))} />
      </>
    );
  }
  return (
    <>
      <blockquote className="text" tabIndex={0}>
        {withWholeCause(headlineOf(entry).why, entry.failure)}
      </blockquote>
      {entry.failure && <Excerpt message={entry.failure.message} />}
      {entry.permit ? <Dispatches permits={[entry.permit]} /> : <PieceDispatches permits={entry.dispatches} />}
      {entry.kind === "PROPOSED_ITEMS" && entry.workOrder && (
        <ProposedItems
          orderId={entry.workOrder.id}
          items={entry.workOrder.toSettle.nodes}
          buttons={entry.workOrder.proposed.totalCount > 1}
        />
      )}
    </>
  );
}

function OpenNow({ choices, onSettled }: { choices: Choice[]; onSettled: OnSettled }) {
  if (!useCan("OPERATE")) return <p className="muted">An owner or an operator can settle this.</p>;
  if (choices.length === 0) return <p className="muted">Nothing, until what is missing above arrives.</p>;
  return <Choices choices={choices} onSettled={onSettled} />;
}

/** What happened, what was tried, and what is open now. */
export function EntryDetail({ entry, onSettled }: { entry: EntryFragment; onSettled: OnSettled }) {
  const { kind, card, run, workOrder } = entry;
  const deciding = kind === "DECISION" || kind === "STALE_DECISION";
  const dispatched = entry.permit ? [entry.permit] : entry.dispatches;
  const inspected = run ?? card?.runs.nodes[0];
  const canOperate = useCan("OPERATE");
  const paths = pathsOf(entry.factory.name);
  return (
    <div className="entry-detail">
      {entry.settledAt ? (
        <>
          <Settled entry={entry} at={entry.settledAt} />
          {dispatched.length > 0 && (
            <Part title="Dispatched">
              <Dispatches permits={dispatched} />
            </Part>
          )}
        </>
      ) : kind === "CAP_REACHED" ? (
        <Part title="What happened">
          <CapEntry factory={entry.factory.name} />
        </Part>
      ) : (
        <>
          <Part title="What happened">
            <WhatHappened entry={entry} />
          </Part>
          <Part title="What was tried">
            {entry.hold ? (
              <HoldProgress hold={entry.hold} paths={paths} />
            ) : workOrder ? (
              <History
                card={card}
                workOrderId={workOrder.id}
                paths={paths}
                latest={5}
                without={[run?.id, deciding ? entry.decision?.id : undefined]}
              />
            ) : (
              <p className="muted">This run stands alone, so no supervisor was asked.</p>
            )}
          </Part>
          <Part title="Open now">
            {kind !== "WORK_ORDER" && <PauseNotice factory={entry.factory} order={workOrder} />}
            <OpenNow choices={entryChoices(entry)} onSettled={onSettled} />
            {(deciding || kind === "WORK_ORDER") && workOrder && canOperate && <ReplanRefusal order={workOrder} />}
            {deciding && workOrder?.budget && canOperate && (
              <BudgetDialog order={workOrder} opener="Change the budget" />
            )}
          </Part>
        </>
      )}
      <p className="row entry-links">
        {inspected && <Link href={paths.run(inspected.id)}>Inspect the run</Link>}
        {card && <Link href={paths.card(card.id)}>Open the card</Link>}
        {workOrder && <Link href={paths.order(workOrder.id)}>Open the work order</Link>}
      </p>
    </div>
  );
}
