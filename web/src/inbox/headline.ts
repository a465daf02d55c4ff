import type { EntryLineFragment, InboxKind, QueueHoldKind, RecoveryAction } from "../api/generated/graphql";
import { isCleared } from "../runs/guidance";
import type { Tone } from "../ui/Badge";
import { count } from "../ui/words";

interface Ask {
  label: string;
  tone: Tone;
}

const askByKind: Record<InboxKind, Ask> = {
  DECISION: { label: "Decide", tone: "bad" },
  STALE_DECISION: { label: "Stale", tone: "warn" },
  PAUSED_RUN: { label: "Paused", tone: "warn" },
  SUPERSEDED_CARD: { label: "Restart", tone: "neutral" },
  PROPOSED_ITEMS: { label: "Review", tone: "accent" },
  MERGE_CONFLICT: { label: "Merge", tone: "bad" },
  DISPATCH: { label: "Reconcile", tone: "bad" },
  WORK_ORDER: { label: "Order", tone: "warn" },
  HELD_QUEUE: { label: "Held", tone: "warn" },
  CAP_REACHED: { label: "Cap", tone: "warn" },
};

const askByRecovery: Partial<Record<RecoveryAction, Ask>> = {
  APPROVE: { label: "Approve", tone: "warn" },
  CLARIFY: { label: "Answer", tone: "busy" },
  RECONCILE: { label: "Reconcile", tone: "bad" },
  RETRY: { label: "Retry", tone: "neutral" },
  FIX_CONFIGURATION: { label: "Fix", tone: "bad" },
};

/** The words on the badges that entries of a kind can have. */
export function badgesOf(kind: InboxKind): string {
  const others = kind === "PAUSED_RUN" ? Object.values(askByRecovery).map(({ label }) => label) : [];
  return others.length > 0 ? `${askByKind[kind].label}: ${others.join(", ")}` : askByKind[kind].label;
}

const reasonByHold: Record<QueueHoldKind, string> = {
  QUOTA: "A quota is spent.",
  FAILURES: "Several cards failed alike.",
  NO_WORKER: "It has no worker.",
};

/** An entry at a glance: what it asks of a person, about what, and why. */
export function headlineOf({
  kind,
  summary,
  settledAt,
  card,
  run,
  workOrder,
  hold,
}: EntryLineFragment): Ask & { title: string; why: string } {
  if (hold) {
    const title = `The queue ${hold.queue} is held, with ${count(hold.cards, "card")}`;
    return {
      ...askByKind[kind],
      title,
      why: `${reasonByHold[hold.kind]} ${hold.failure.code}: ${hold.failure.message}`,
    };
  }
  if (kind === "CAP_REACHED") return { ...askByKind[kind], title: "A cap on spending is reached", why: summary };
  // Once an entry is settled, its run may have stopped again for something else.
  const paused = kind === "PAUSED_RUN" && !settledAt ? run : null;
  const stop = paused && !isCleared(paused) ? paused.stopContext : null;
  const title = card?.title ?? (kind === "PROPOSED_ITEMS" ? null : run?.task) ?? workOrder?.goal ?? summary;
  const subject = `"${title}" `;
  return {
    ...((stop && askByRecovery[stop.recoveryAction]) ?? askByKind[kind]),
    title,
    why:
      stop?.message ??
      (summary.startsWith(subject)
        ? summary.replace(subject, kind === "PAUSED_RUN" ? "The run " : card ? "The card " : "The order ")
        : summary),
  };
}
