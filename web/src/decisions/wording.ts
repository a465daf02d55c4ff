import type { DecisionAction, DecisionFragment, EscalationReason, Tier } from "../api/generated/graphql";
import type { Tone } from "../ui/Badge";
import { words } from "../ui/words";

export const rungTones: Record<Tier, Tone> = { WORKFLOW: "busy", FACTORY: "accent", PERSON: "warn" };

export const actionHints: Record<DecisionAction, string> = {
  RETRY: "Run the card again at its station",
  HANDOFF: "Move the card along its station's route",
  WAIT: "Give it more time, or dismiss this",
  REROUTE: "Move the card out of its workflow",
  REASSIGN: "Start the card over in another workflow",
  PAUSE_WORK_ORDER: "Stop all of the order's work for now",
  REPLAN: "Ask the planner to cover what is unmet",
  DROP: "Give up the card and its descendants, for good",
  ESCALATE: "Pass the decision one rung up",
};

const escalations: Record<EscalationReason, string> = {
  CHOSEN: "by choice",
  LIMIT_REACHED: "this rung is past its limit",
  AGENT_MISSING: "its agent is absent or disabled",
  HANDOFF_REFUSED: "the destination refused the handoff",
  NOT_OFFERED: "the reply was not on offer",
  SUPERVISOR_FAILED: "the supervisor failed",
  RAISED: "an alert or a person raised it",
};

export function describeOption({
  action,
  destination,
}: {
  action: DecisionAction;
  destination: string | null;
}): string {
  return destination ? `${words(action)} to ${destination}` : words(action);
}

/** Who settled a decision, or whose turn it is. */
export function whoOf({ person, supervisor, tier }: DecisionFragment): string {
  return person ?? supervisor ?? (tier === "PERSON" ? "A person" : "No agent");
}

/** What came of a decision, in a few words. */
export function verdictOf({ status, action, destination, escalation }: DecisionFragment): string {
  const chosen = action && describeOption({ action, destination });
  if (escalation === "CHOSEN") return "Passed up";
  if (escalation)
    return `Passed up: ${escalations[escalation]}${action && action !== "ESCALATE" ? ` (${chosen ?? ""})` : ""}`;
  return chosen ?? (status === "PENDING" ? "Not decided yet" : words(status));
}

export function isOpen({ status }: DecisionFragment): boolean {
  return status === "PENDING" || status === "STALE";
}
