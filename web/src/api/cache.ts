import {
  notifyManager,
  QueryCache,
  QueryClient,
  useQuery,
  type QueryFilters,
  type UseQueryOptions,
  type UseQueryResult,
} from "@tanstack/react-query";
import { useSyncExternalStore } from "react";
import type { TypedDocumentString } from "./generated/graphql";
import { hasCode, request } from "./request";

declare module "@tanstack/react-query" {
  interface Register {
    /** A query that is not live is not read again for an event in a feed. */
    queryMeta: { live?: boolean };
  }
}

export const sessionKey = ["session"];

/** A read that hangs would hold up every later one. */
const longestReadMs = 30_000;
const readAgainAfterMs = 3_000;
const passingFailures = ["UNAVAILABLE", "RATE_LIMITED", "INTERNAL"];

export const cache: QueryClient = new QueryClient({
  defaultOptions: {
    queries: { networkMode: "always", retry: (failures, error) => failures < 1 && hasCode(error, "UNAVAILABLE") },
    mutations: { networkMode: "always" },
  },
  queryCache: new QueryCache({
    onError(error, { queryKey }) {
      if (hasCode(error, "UNAUTHENTICATED")) forgetSession();
      // No event may come to prompt another read.
      if (passingFailures.some((code) => hasCode(error, code))) {
        const failed = { queryKey, type: "active", fetchStatus: "idle" } as const;
        setTimeout(() => void cache.refetchQueries(failed), readAgainAfterMs);
      }
    },
  }),
});

const userKey = "andon.user";

/** Ties what the tab has read and stored to one token, and erases what any other left. */
export function keepOnlyFor(tokenId: string | null): void {
  if (tokenId !== null && sessionStorage.getItem(userKey) === tokenId) return;
  sessionStorage.clear();
  cache.removeQueries({ predicate: (query) => query.queryKey[0] !== sessionKey[0] });
  if (tokenId !== null) sessionStorage.setItem(userKey, tokenId);
}

export function forgetSession(): void {
  cache.setQueryData(sessionKey, null);
  keepOnlyFor(null);
}

/** Reads again what is on the screen. It resolves when that has arrived. */
export async function refresh(): Promise<void> {
  const live: QueryFilters = { predicate: (query) => query.meta?.live !== false };
  // A first read that is under way would otherwise be joined, though it may have begun before the change.
  await cache.cancelQueries(live);
  await cache.invalidateQueries(live);
}

const onAnyRead = (changed: () => void) => cache.getQueryCache().subscribe(notifyManager.batchCalls(changed));

/** Returns why something on the screen, which did load once, could not be read again. */
export function useRefreshError(): Error | null {
  return useSyncExternalStore(onAnyRead, () => {
    const shown = cache.getQueryCache().findAll({ type: "active" });
    return shown.find(({ state }) => state.error && state.data !== undefined)?.state.error ?? null;
  });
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
    queryFn: () => request(document, variables, AbortSignal.timeout(longestReadMs)),
    ...options,
  });
}

/** For what never changes. */
export const readOnce = { meta: { live: false }, staleTime: Infinity };

/** For sums over all of history, which are too dear to read for every event. */
export const readRarely = { meta: { live: false }, refetchInterval: 30_000 };
