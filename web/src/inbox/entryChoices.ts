import type { EntryFragment, StoppedRunFragment } from "../api/generated/graphql";
import { cardChoices } from "../cards/cardChoices";
import { decisionChoices } from "../decisions/decisionChoices";
import { orderChoices, proposalChoices } from "../orders/orderChoices";
import { reconcileChoices, recoveryChoices, revokeChoices } from "../runs/runChoices";
import type { Choice } from "../ui/Choices";

/** The run of a stuck card, if it may have done something that must be reconciled before the card can move. */
export function unresolvedRunOf({ kind, card }: EntryFragment): StoppedRunFragment | undefined {
  return kind === "DECISION" ? card?.runs.nodes.find((run) => run.unresolvedDispatches.length > 0) : undefined;
}

/** The ways to settle an entry. */
export function entryChoices(entry: EntryFragment): Choice[] {
  const { decision, run, card, permit, workOrder } = entry;
  switch (entry.kind) {
    case "DECISION":
    case "STALE_DECISION": {
      const unresolved = unresolvedRunOf(entry);
      return [...(unresolved ? recoveryChoices(unresolved) : []), ...(decision ? decisionChoices(decision) : [])];
    }
    case "PAUSED_RUN":
      return run ? [...recoveryChoices(run), ...revokeChoices(run)] : [];
    case "SUPERSEDED_CARD":
      return card ? cardChoices(card.id) : [];
    case "PROPOSED_ITEMS":
      return workOrder ? proposalChoices(workOrder.id, workOrder.toSettle.nodes) : [];
    case "DISPATCH":
      return permit && (permit.disputed || run?.openRecoveries.includes("RECONCILE")) ? reconcileChoices(permit) : [];
    case "WORK_ORDER":
      return workOrder ? orderChoices(workOrder) : [];
  }
}
