import { useData } from "../api/cache";
import { PieceDispatchesDocument, type PermitFragment } from "../api/generated/graphql";

/** A claim or a receipt writes to no feed, so what depends on one is read again this often. */
export const pollEveryMs = 3_000;

/** The unresolved dispatches of a piece of work, once they are known. While it has any, none of its cards can run again. */
export function usePieceDispatches(rootCardId: string | undefined): PermitFragment[] | undefined {
  const { data, isLoading } = useData(
    PieceDispatchesDocument,
    { rootCardId: rootCardId ?? "" },
    { enabled: rootCardId !== undefined, refetchInterval: pollEveryMs },
  );
  if (isLoading) return undefined;
  return data?.cards.nodes.flatMap(({ runs }) => runs.nodes.flatMap((run) => run.unresolvedDispatches)) ?? [];
}
