import { keepPreviousData } from "@tanstack/react-query";
import { Activity } from "lucide-react";
import { Link } from "wouter";
import { useData } from "../api/cache";
import { runKinds, runStatuses } from "../api/enums";
import { RunsDocument } from "../api/generated/graphql";
import { usePlace } from "../app/paths";
import { Status } from "../ui/Badge";
import { Filter, TypedFilter } from "../ui/filters";
import { Empty } from "../ui/Loaded";
import { Page } from "../ui/Page";
import { useSearch } from "../ui/search";
import { PagedTable } from "../ui/Table";
import { Time } from "../ui/Time";
import { words } from "../ui/words";
import { stopLineOf } from "./guidance";

/** A run with no card starts and completes without an event in any feed. */
const pollEveryMs = 5_000;

export function RunsScreen() {
  const { factory, paths } = usePlace();
  const search = useSearch();
  const filter = {
    factory,
    kind: search.oneOf("kind", runKinds),
    status: search.oneOf("status", runStatuses),
    failureCode: search.text("failure"),
  };
  const query = useData(
    RunsDocument,
    { filter, ...search.window("newest") },
    { placeholderData: keepPreviousData, refetchInterval: pollEveryMs },
  );
  return (
    <Page title="Runs">
      <div className="filters">
        <Filter name="kind" label="Whose" options={runKinds} describe={words} />
        <Filter name="status" label="Status" options={runStatuses} describe={words} />
        <TypedFilter name="failure" label="Failure" placeholder="Its exact code" />
      </div>
      <PagedTable
        label="Runs"
        query={query}
        pick={(data) => data.runs}
        empty={
          <Empty icon={Activity} title="No runs yet">
            Each go at a card or a task is a run, and so is each job of a supervisor.
          </Empty>
        }
        main="Task"
        columns={{
          Status: (run) => <Status of={run.status} />,
          Task: (run) => (
            <>
              <Link className="clip" href={paths.run(run.id)}>
                {run.task}
              </Link>
              <small className="clip">{stopLineOf(run)}</small>
            </>
          ),
          Whose: (run) => words(run.kind),
          Station: (run) => run.station,
          Made: (run) => <Time at={run.createdAt} />,
        }}
      />
    </Page>
  );
}
