import type { ReactNode } from "react";
import type * as Schema from "../api/generated/graphql";
import { words } from "./words";

export type Tone = "neutral" | "busy" | "good" | "warn" | "bad" | "accent";

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }) {
  return (
    <span className="badge" data-tone={tone}>
      {children}
    </span>
  );
}

type Value =
  | Schema.CardStatus
  | Schema.RunStatus
  | Schema.WorkOrderStatus
  | Schema.DecisionStatus
  | Schema.DecisionOutcome
  | Schema.GrantStatus
  | Schema.ReplanStatus
  | Schema.Verdict
  | Schema.Ruling
  | Schema.Judgment
  | Schema.ReceiptStatus
  | Schema.ModelCallResult
  | Schema.DefinitionChangeKind;

const valuesByTone: [Tone, Value[]][] = [
  ["busy", ["RUNNING", "OPEN", "ACTIVE", "PENDING", "CHANGED"]],
  ["good", ["DONE", "COMPLETED", "FINISHED", "PLANNED", "PERMITTED", "ALLOW", "SUCCEEDED", "OUTPUT", "ADDED"]],
  [
    "warn",
    ["PAUSED", "SUPERSEDED", "BLOCKED", "STALE", "OUTDATED", "STUCK_AGAIN", "STOPPED", "ASK", "UNKNOWN", "REFUSAL"],
  ],
  [
    "bad",
    [
      "STUCK",
      "FAILED",
      "TERMINATED",
      "INVALID",
      "DENY",
      "UNLISTED",
      "TERMINATE",
      "REMOVED",
      "INVALID_OUTPUT",
      "PROVIDER_FAILURE",
    ],
  ],
];

export function toneOf(value: Value): Tone {
  return valuesByTone.find(([, values]) => values.includes(value))?.[0] ?? "neutral";
}

/** A status or a result, in the same colour wherever it appears. */
export function Status({ of }: { of: Value }) {
  return <Badge tone={toneOf(of)}>{words(of)}</Badge>;
}
