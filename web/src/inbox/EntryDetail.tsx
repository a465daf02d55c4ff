import type { ReactNode } from "react";
import { Link } from "wouter";
import type { EntryFragment } from "../api/generated/graphql";
import { useCan } from "../app/caller";
import { pathsOf } from "../app/paths";
import { History } from "../cards/History";
import { ProposedItems } from "../orders/ProposedItems";
import { Dispatch, Stop } from "../runs/Stop";
import { Choices } from "../ui/Choices";
import { Notice } from "../ui/Notice";
import { Time } from "../ui/Time";
import { entryChoices, unresolvedRunOf } from "./entryChoices";
import { headlineOf } from "./headline";

function Part({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className="part" role="group" aria-label={title}>
      <h3>{title}</h3>
      <div className="stack">{children}</div>
    </div>
  );
}

function WhatHappened({ entry }: { entry: EntryFragment }) {
  if (entry.kind === "PAUSED_RUN" && entry.run) return <Stop run={entry.run} />;
  const dispatches = entry.permit ? [entry.permit] : (unresolvedRunOf(entry)?.unresolvedDispatches ?? []);
  return (
    <>
      <blockquote className="text" tabIndex={0}>
        {headlineOf(entry).why}
      </blockquote>
      {dispatches.map((permit) => (
        <Dispatch key={permit.id} permit={permit} />
      ))}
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

function OpenNow({ entry, onSettled }: { entry: EntryFragment; onSettled: () => void }) {
  const choices = entryChoices(entry);
  if (!useCan("OPERATE")) return <p className="muted">An owner or an operator can settle this.</p>;
  if (choices.length === 0) return <p className="muted">Nothing, until what is missing above arrives.</p>;
  return <Choices choices={choices} onSettled={onSettled} />;
}

/** What happened, what was tried, and what is open now. */
export function EntryDetail({ entry, onSettled }: { entry: EntryFragment; onSettled: () => void }) {
  const { card, run, workOrder, decision } = entry;
  const paths = pathsOf(entry.factory.name);
  return (
    <div className="entry-detail">
      {entry.settledAt ? (
        <Notice tone="good">
          This was settled <Time at={entry.settledAt} />. Nothing here waits for you any more.
        </Notice>
      ) : (
        <>
          <Part title="What happened">
            <WhatHappened entry={entry} />
          </Part>
          <Part title="What was tried">
            {workOrder ? (
              <History
                card={card}
                workOrderId={workOrder.id}
                paths={paths}
                latest={5}
                without={[run?.id, decision?.id]}
              />
            ) : (
              <p className="muted">This run stands alone, so no supervisor was asked.</p>
            )}
          </Part>
          <Part title="Open now">
            <OpenNow entry={entry} onSettled={onSettled} />
          </Part>
        </>
      )}
      <p className="row entry-links">
        {run && <Link href={paths.run(run.id)}>Inspect the run</Link>}
        {card && <Link href={paths.card(card.id)}>Open the card</Link>}
        {workOrder && <Link href={paths.order(workOrder.id)}>Open the work order</Link>}
      </p>
    </div>
  );
}
