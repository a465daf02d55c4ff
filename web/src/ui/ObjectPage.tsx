import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Loaded, Missing } from "./Loaded";
import { Page, type PageLink } from "./Page";
import { sentence } from "./words";

interface Props<Data, Found> {
  what: string;
  parent?: PageLink;
  query: UseQueryResult<Data>;
  pick: (data: Data) => Found | null | undefined;
  children: (found: Found) => ReactNode;
}

/** The page of one object, with a stand-in while it loads or if there is none. */
export function ObjectPage<Data, Found>({ what, parent, query, pick, children }: Props<Data, Found>) {
  const found = query.data === undefined ? undefined : pick(query.data);
  if (found) return children(found);
  return (
    <Page title={sentence(what)} parent={parent}>
      <Loaded query={query}>{() => <Missing what={what} />}</Loaded>
    </Page>
  );
}
