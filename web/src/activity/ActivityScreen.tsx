import { keepPreviousData } from "@tanstack/react-query";
import { CalendarX, Download, ScrollText } from "lucide-react";
import { Link } from "wouter";
import { useData } from "../api/cache";
import { ActivityDocument, type PermitFilter } from "../api/generated/graphql";
import { usePlace } from "../app/paths";
import { ActionButton } from "../ui/ActionButton";
import { Badge } from "../ui/Badge";
import { reveal } from "../text/reveal";
import { Filter, TypedFilter } from "../ui/filters";
import { Empty } from "../ui/Loaded";
import { Page } from "../ui/Page";
import { useSearch } from "../ui/search";
import { PagedTable } from "../ui/Table";
import { Time } from "../ui/Time";
import { words } from "../ui/words";
import { exportActivity } from "./export";
import { outcomeOf } from "./outcome";

const outcomes = ["SUCCEEDED", "FAILED", "UNKNOWN"] as const;
const effects = ["READ", "LOCAL", "WRITE", "TRANSACTION"] as const;

/** No feed reports a permit. */
const pollEveryMs = 5_000;

/** The midnight that begins a day where the reader is, or one some days later. */
function midnight(day: string | undefined, daysLater = 0): string | undefined {
  const time = new Date(`${day ?? ""}T00:00`);
  time.setDate(time.getDate() + daysLater);
  return Number.isNaN(time.getTime()) ? undefined : time.toISOString();
}

export function ActivityScreen() {
  const { factory, paths } = usePlace();
  const search = useSearch();
  const filter: PermitFilter = {
    factory,
    action: search.text("action"),
    effect: search.oneOf("effect", effects),
    outcome: search.oneOf("outcome", outcomes)?.[0],
    since: midnight(search.text("from")),
    until: midnight(search.text("to"), 1),
  };
  const reversed = !!filter.since && !!filter.until && filter.since >= filter.until;
  const query = useData(
    ActivityDocument,
    { filter, ...search.window("newest") },
    { enabled: !reversed, placeholderData: keepPreviousData, refetchInterval: pollEveryMs },
  );
  return (
    <Page
      title="Activity"
      actions={
        !reversed && (
          <ActionButton action={() => exportActivity(factory, filter)}>
            <Download /> Export CSV
          </ActionButton>
        )
      }
    >
      <div className="filters">
        <TypedFilter name="action" label="Action" placeholder="Its exact name" />
        <Filter name="effect" label="Effect" options={effects} describe={words} />
        <Filter name="outcome" label="Outcome" options={outcomes} describe={words} />
        <TypedFilter name="from" label="From" type="date" />
        <TypedFilter name="to" label="To" type="date" />
      </div>
      {reversed ? (
        <div role="alert">
          <Empty icon={CalendarX} title="From is after To">
            <button onClick={() => search.set({ from: search.text("to") ?? "", to: search.text("from") ?? "" })}>
              Swap the dates
            </button>
          </Empty>
        </div>
      ) : (
        <PagedTable
          label="Activity"
          query={query}
          pick={(data) => data.permits}
          empty={
            <Empty icon={ScrollText} title="No actions yet">
              Each action that a policy permits is listed here, with who approved it and what came of it.
            </Empty>
          }
          main="Action"
          columns={{
            Outcome: (permit) => <Badge tone={outcomeOf(permit).tone}>{outcomeOf(permit).text}</Badge>,
            Action: ({ proposal, run }) => (
              <>
                <Link className="clip" href={paths.run(run.id)}>
                  {reveal(proposal.action)}
                </Link>
                <small className="clip">{reveal(JSON.stringify(proposal.arguments))}</small>
                <small className="clip">{run.task}</small>
              </>
            ),
            Effect: (permit) => words(permit.effect),
            "Approved by": (permit) => permit.approvedBy ?? (permit.grantId && "A standing grant"),
            When: (permit) => <Time at={permit.createdAt} />,
          }}
        />
      )}
    </Page>
  );
}
