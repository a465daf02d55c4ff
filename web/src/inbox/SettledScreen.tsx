import { keepPreviousData } from "@tanstack/react-query";
import { Link } from "wouter";
import { useData } from "../api/cache";
import { SettledEntriesDocument } from "../api/generated/graphql";
import { Badge } from "../ui/Badge";
import { Empty } from "../ui/Loaded";
import { Page } from "../ui/Page";
import { useSearch } from "../ui/search";
import { PagedTable } from "../ui/Table";
import { Time } from "../ui/Time";
import { headlineOf } from "./headline";
import { inboxFilterOf, InboxFilters } from "./InboxFilters";

/** What has left the inbox, with who settled it and how. */
export function SettledScreen() {
  const search = useSearch();
  const query = useData(
    SettledEntriesDocument,
    { filter: { ...inboxFilterOf(search), settled: true }, ...search.window("newest") },
    { placeholderData: keepPreviousData },
  );
  return (
    <Page title="Settled entries" parent={{ label: "Inbox", href: "/" }}>
      <InboxFilters />
      <PagedTable
        label="Settled entries"
        query={query}
        pick={(data) => data.inbox}
        empty={<Empty title="Nothing has been settled yet" />}
        main="Entry"
        columns={{
          Kind: (entry) => <Badge>{headlineOf(entry).label}</Badge>,
          Entry: (entry) => (
            <>
              <Link className="clip" href={`/inbox/${entry.id}`}>
                {headlineOf(entry).title}
              </Link>
              <small className="clip">{headlineOf(entry).why}</small>
              <span className="clip">{entry.settlement?.how}</span>
            </>
          ),
          By: ({ settlement }) => settlement?.by,
          Settled: ({ settledAt }) => settledAt && <Time at={settledAt} />,
        }}
      />
    </Page>
  );
}
