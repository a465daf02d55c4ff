import { QueryCache, QueryClient, useQuery, type UseQueryOptions, type UseQueryResult } from "@tanstack/react-query";
import type { TypedDocumentString } from "./generated/graphql";
import { hasCode, request } from "./request";

declare module "@tanstack/react-query" {
  interface Register {
    /** A query that is not live is not read again for an event in a feed. */
    queryMeta: { live?: boolean };
  }
}

export const sessionKey = ["session"];

export const cache: QueryClient = new QueryClient({
  defaultOptions: {
    queries: { networkMode: "always", retry: (failures, error) => failures < 1 && hasCode(error, "UNAVAILABLE") },
    mutations: { networkMode: "always" },
  },
  queryCache: new QueryCache({
    onError(error) {
      if (hasCode(error, "UNAUTHENTICATED")) cache.setQueryData(sessionKey, null);
    },
  }),
});

/** Reads again what is on the screen. It resolves when that has arrived. */
export function refresh(): Promise<void> {
  return cache.invalidateQueries({ predicate: (query) => query.meta?.live !== false });
}

type Options<Data> = Omit<UseQueryOptions<Data>, "queryKey" | "queryFn">;

/** Runs a query, and runs it again whenever a feed reports a change. */
export function useData<Data, Variables>(
  document: TypedDocumentString<Data, Variables>,
  variables: NoInfer<Variables>,
  options?: Options<NoInfer<Data>>,
): UseQueryResult<Data> {
  return useQuery({
    queryKey: [document.toString(), variables],
    queryFn: () => request(document, variables),
    ...options,
  });
}

/** For what never changes. */
export const readOnce = { meta: { live: false }, staleTime: Infinity };

/** For sums over all of history, which are too dear to read for every event. */
export const readRarely = { meta: { live: false }, refetchInterval: 30_000 };
