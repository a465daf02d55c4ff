import type { UseQueryResult } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { Redirect, useLocation, useSearch as useQueryString } from "wouter";
import type { PageFragment } from "../api/generated/graphql";
import { Empty, Loaded, Loading } from "./Loaded";
import { useSearch } from "./search";

export interface Connection<Node> {
  nodes: Node[];
  pageInfo: PageFragment;
}

export interface ListProps<Data, Node> {
  query: UseQueryResult<Data>;
  pick: (data: Data) => Connection<Node> | undefined;
  from: "oldest" | "newest";
  /** What to show when there is nothing, whatever the filters. */
  empty: ReactNode;
  children: (nodes: Node[]) => ReactNode;
}

/** One page of a connection. Only that page is ever loaded, however long the list. */
export function List<Data, Node>({ query, pick, from, empty, children }: ListProps<Data, Node>) {
  const search = useSearch();
  return (
    <Loaded query={query}>
      {(data) => {
        const page = pick(data);
        if (page?.nodes.length) {
          return (
            <>
              {children(from === "newest" ? page.nodes.toReversed() : page.nodes)}
              <Pager page={page.pageInfo} from={from} />
            </>
          );
        }
        if (search.text("after") ?? search.text("before")) {
          return query.isFetchedAfterMount && !query.isPlaceholderData ? <FirstPage /> : <Loading />;
        }
        if (!search.filtered) return empty;
        return (
          <Empty title="Nothing matches">
            <button onClick={search.clear}>Clear the filters</button>
          </Empty>
        );
      }}
    </Loaded>
  );
}

/** Leaves a later page that has been cleared, and keeps the filters. */
function FirstPage() {
  const [path] = useLocation();
  const filters = new URLSearchParams(useQueryString());
  filters.delete("after");
  filters.delete("before");
  return <Redirect to={filters.size > 0 ? `${path}?${filters.toString()}` : path} replace />;
}

export function Pager({ page, from }: { page: PageFragment; from: "oldest" | "newest" }) {
  const search = useSearch();
  if (!page.hasNextPage && !page.hasPreviousPage) return null;
  const older = { label: "Older", exists: page.hasPreviousPage, to: { before: page.startCursor ?? "" } };
  const newer = { label: "Newer", exists: page.hasNextPage, to: { after: page.endCursor ?? "" } };
  const [back, on] = from === "newest" ? [newer, older] : [older, newer];
  return (
    <div className="row pager">
      {back.exists && <button onClick={() => search.set({})}>{from === "newest" ? "Newest" : "Oldest"}</button>}
      <button disabled={!back.exists} onClick={() => search.set(back.to)}>
        <ChevronLeft /> {back.label}
      </button>
      <button disabled={!on.exists} onClick={() => search.set(on.to)}>
        {on.label} <ChevronRight />
      </button>
    </div>
  );
}
