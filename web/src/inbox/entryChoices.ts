import type { EntryFragment } from "../api/generated/graphql";
import { dropChoice, restartChoice } from "../cards/cardChoices";
import { decisionChoices } from "../decisions/decisionChoices";
import { orderChoices, proposalChoices } from "../orders/orderChoices";
import { reconcileChoices, recoveryChoices, revokeChoices } from "../runs/runChoices";
import type { Choice } from "../ui/Choices";
import { dismissChoice } from "./dismissChoice";
import { resumeQueueChoice } from "./holdChoices";

/** The ways to settle an entry. */
export function entryChoices(entry: EntryFragment): Choice[] {
  const { decision, run, card, permit, workOrder } = entry;
  const blocking = entry.dispatches.filter(({ unresolved }) => unresolved);
  const reconcile = blocking.flatMap(reconcileChoices);
  switch (entry.kind) {
    case "DECISION":
    case "STALE_DECISION":
      return decision ? [...reconcile, ...decisionChoices(decision)] : [];
    case "PAUSED_RUN":
      return run ? [...recoveryChoices(run), ...revokeChoices(run)] : [];
    case "SUPERSEDED_CARD":
      return card ? [...(blocking.length > 0 ? reconcile : [restartChoice(card.id)]), dropChoice(card.id)] : [];
    case "PROPOSED_ITEMS":
      return workOrder ? proposalChoices(workOrder.id, workOrder.toSettle.nodes) : [];
    case "MERGE_CONFLICT":
      return workOrder ? [dismissChoice(workOrder.id)] : [];
    case "DISPATCH":
      return permit ? reconcileChoices(permit) : [];
    case "WORK_ORDER":
      // Pausing an order that has no live card would only hide it.
      return workOrder ? orderChoices(workOrder, { pause: false }) : [];
    case "HELD_QUEUE":
      return entry.hold ? [resumeQueueChoice(entry.factory.name, entry.hold.queue)] : [];
    case "CAP_REACHED":
      return [];
  }
}
