import { useData } from "../api/cache";
import { PieceDispatchesDocument, type PermitFragment, type RunDispatchesFragment } from "../api/generated/graphql";

/** A claim or a receipt writes to no feed, so what depends on one is read again this often. */
export const pollEveryMs = 3_000;

/** A run's dispatches that are unresolved, or that a person has made a statement about. One can be both. */
export function dispatchesOf(run: RunDispatchesFragment): PermitFragment[] {
  return [...run.reconciledDispatches.filter(({ unresolved }) => !unresolved), ...run.unresolvedDispatches];
}

/** The same for the latest runs of a piece of work, once they have been read. */
export function usePieceDispatches(rootCardId: string | undefined): PermitFragment[] | undefined {
  const { data, isLoading } = useData(
    PieceDispatchesDocument,
    { rootCardId: rootCardId ?? "" },
    { enabled: rootCardId !== undefined, refetchInterval: pollEveryMs },
  );
  if (isLoading) return undefined;
  return data?.cards.nodes.flatMap(({ runs }) => runs.nodes.flatMap(dispatchesOf)) ?? [];
}
