import { keepPreviousData } from "@tanstack/react-query";
import { Signal } from "lucide-react";
import { Link } from "wouter";
import { useData } from "../api/cache";
import { decisionActions, decisionStatuses, failureClasses, tiers } from "../api/enums";
import { DecisionsDocument } from "../api/generated/graphql";
import { usePlace } from "../app/paths";
import { SupervisionPage } from "../supervision/SupervisionPage";
import { Status } from "../ui/Badge";
import { Filter } from "../ui/filters";
import { Empty } from "../ui/Loaded";
import { useSearch } from "../ui/search";
import { PagedTable } from "../ui/Table";
import { Time } from "../ui/Time";
import { words } from "../ui/words";
import { Rung } from "./DecisionStep";
import { verdictOf, whoOf } from "./wording";

export function DecisionsScreen() {
  const { factory, paths } = usePlace();
  const search = useSearch();
  const filter = {
    factory,
    tier: search.oneOf("rung", tiers),
    status: search.oneOf("status", decisionStatuses),
    failureClass: search.oneOf("class", failureClasses),
    action: search.oneOf("action", decisionActions),
    supervisor: search.text("agent"),
  };
  const query = useData(
    DecisionsDocument,
    { factory, filter, ...search.window("newest") },
    { placeholderData: keepPreviousData },
  );
  return (
    <SupervisionPage>
      <div className="filters">
        <Filter name="rung" label="Rung" options={tiers} describe={words} />
        <Filter name="agent" label="Agent" options={query.data?.factory?.agents.map(({ name }) => name) ?? []} />
        <Filter name="class" label="Failure class" options={failureClasses} describe={words} />
        <Filter name="action" label="Action" options={decisionActions} describe={words} />
        <Filter name="status" label="Status" options={decisionStatuses} describe={words} />
      </div>
      <PagedTable
        label="Decisions"
        query={query}
        pick={(data) => data.decisions}
        empty={
          <Empty icon={Signal} title="No decisions yet">
            One opens when a card is stuck after its station's own retries.
          </Empty>
        }
        main="Decision"
        columns={{
          Rung: (d) => <Rung tier={d.tier} />,
          Who: whoOf,
          Decision: (d) => (
            <>
              <Link href={paths.decision(d.id)}>{verdictOf(d)}</Link>
              <span className="muted"> · {d.card?.title ?? d.workOrder.goal}</span>
              <small className="clip">{d.reason ?? d.situation}</small>
            </>
          ),
          Class: (d) => words(d.failureClass),
          Outcome: (d) => <Status of={d.outcome ?? d.status} />,
          When: (d) => <Time at={d.createdAt} />,
        }}
      />
    </SupervisionPage>
  );
}
