import type * as Schema from "./generated/graphql";

/** Lists an enum's values. Leaving one out is a type error, so that the list keeps up with the schema. */
const valuesOf =
  <Enum extends string>() =>
  <const Values extends readonly Enum[]>(
    values: Values & ([Enum] extends [Values[number]] ? unknown : never),
  ): readonly Enum[] =>
    values;

export const autonomies = valuesOf<Schema.Autonomy>()(["OFF", "SUGGEST", "ACT"]);
export const tiers = valuesOf<Schema.Tier>()(["WORKFLOW", "FACTORY", "PERSON"]);
export const orderStatuses = valuesOf<Schema.WorkOrderStatus>()(["OPEN", "PAUSED", "COMPLETED", "CANCELLED"]);
export const itemStates = valuesOf<Schema.ItemState>()([
  "NEEDS_PERSON",
  "DROPPED",
  "BLOCKED",
  "WORKING",
  "QUEUED",
  "WAITING",
  "REPLACED",
  "DONE",
  "CANCELLED",
]);
export const runKinds = valuesOf<Schema.RunKind>()(["WORKER", "SUPERVISOR", "PLANNER"]);
export const decisionStatuses = valuesOf<Schema.DecisionStatus>()([
  "PENDING",
  "STALE",
  "DECIDED",
  "FAILED",
  "CANCELLED",
]);
export const grantScopes = valuesOf<Schema.GrantScope>()(["RUN", "ORDER", "FACTORY"]);
export const tokenRoles = valuesOf<Schema.TokenRole>()(["VIEWER", "INTAKE", "OPERATOR", "OWNER", "WORKER", "SERVICE"]);
export const cardStatuses = valuesOf<Schema.CardStatus>()([
  "STUCK",
  "PAUSED",
  "SUPERSEDED",
  "RUNNING",
  "WAITING",
  "QUEUED",
  "DONE",
  "DROPPED",
]);
export const runStatuses = valuesOf<Schema.RunStatus>()([
  "QUEUED",
  "RUNNING",
  "PAUSED",
  "COMPLETED",
  "FAILED",
  "BLOCKED",
  "TERMINATED",
  "REVOKED",
]);
export const failureClasses = valuesOf<Schema.FailureClass>()([
  "CONTRACT",
  "CHECKS",
  "EVALUATION",
  "RUNTIME",
  "WORKER",
  "CREW",
  "ROUTING",
  "RETRIES",
]);
export const decisionActions = valuesOf<Schema.DecisionAction>()([
  "RETRY",
  "HANDOFF",
  "WAIT",
  "REROUTE",
  "REASSIGN",
  "PAUSE_WORK_ORDER",
  "REPLAN",
  "DROP",
  "ESCALATE",
]);
export const inboxKinds = valuesOf<Schema.InboxKind>()([
  "DECISION",
  "STALE_DECISION",
  "PAUSED_RUN",
  "SUPERSEDED_CARD",
  "PROPOSED_ITEMS",
  "MERGE_CONFLICT",
  "DISPATCH",
  "WORK_ORDER",
  "HELD_QUEUE",
  "CAP_REACHED",
]);
