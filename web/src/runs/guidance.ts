import type { DispatchCertainty, RunLineFragment, StoppedRunFragment } from "../api/generated/graphql";
import type { Tone } from "../ui/Badge";
import { partsOf } from "./failure";

export interface Guidance {
  title: string;
  advice: string;
}

const byReasonCode: Partial<Record<string, Guidance>> = {
  EXECUTOR_REFUSED: {
    title: "The agent refused",
    advice: "A retry would ask the same thing again. If it misread the task, send it a message that explains.",
  },
  GUARDIAN_REFUSED: {
    title: "The guardian refused to judge",
    advice: "There is no judgment, so there is no permit. Send the agent a message that explains the task.",
  },
  CLARIFICATION_REQUESTED: {
    title: "The agent has a question",
    advice: "Answer it, and the run goes on. An answer approves no action.",
  },
  APPROVAL_REQUIRED: {
    title: "An action needs approval",
    advice: "Approving lets this exact action through, once. Any change to it needs an approval of its own.",
  },
  APPROVAL_UNUSED: {
    title: "An approval has come back",
    advice:
      "Its agent may have gone. Approve it again if the action is still to be done and the agent is there, or else revoke the run.",
  },
  AUTHORIZATION_REQUESTED: {
    title: "The agent asks for consent",
    advice: "It named no exact action, so there is nothing to approve. Your answer leaves its grants as they are.",
  },
  POLICY_DENIED: {
    title: "The policy denied an action",
    advice: "No recovery widens a run's grants. Change the task or the policy, and start a new run.",
  },
  GUARDIAN_TERMINATED: {
    title: "The guardian ended the run",
    advice: "Read its judgment before you start the work again.",
  },
  CAPABILITY_MISSING: {
    title: "The model cannot take this input",
    advice: "Give the agent another model or a smaller task, and start a new run.",
  },
  PROVIDER_UNAVAILABLE: {
    title: "The model's provider did not answer",
    advice: "This is an outage or a rate limit, and no judgment of the task. Retry when it has passed.",
  },
  PROVIDER_INCOMPLETE: {
    title: "The model's reply was cut short",
    advice: "Nothing in it was acted on. A retry asks again.",
  },
  PROVIDER_MISCONFIGURED: {
    title: "The model's provider is set up wrongly",
    advice:
      "Run andon doctor, mend the key, model or quota, and retry. The next attempt finds out whether it is fixed.",
  },
  INVALID_OUTPUT: {
    title: "The model's reply had the wrong shape",
    advice: "One repair did not mend it, and nothing in it was acted on. A retry asks again.",
  },
  UNKNOWN_ACTION: {
    title: "The agent named an unknown action",
    advice: "It is not in the run's catalog. A retry asks again.",
  },
  DISPATCH_UNCONFIRMED: {
    title: "An action's outcome is unknown",
    advice: "Find out, in the outside system, whether it happened. State that here, and then retry the run.",
  },
  RUN_FAILED: {
    title: "The run failed",
    advice: "It cannot go on. A card's station retries it if it may, and the ladder comes after that.",
  },
  SUPERSEDED: {
    title: "The run was superseded",
    advice: "What it was working on changed. Its card starts again when a pause ends or a person restarts it.",
  },
  REVOKED: { title: "The run was revoked", advice: "Its credential can no longer act. To go on, start a new run." },
  ABANDONED: {
    title: "The agent went silent",
    advice: "The run was ended for that. Look at its attempts to see how far it got, and start a new run for the rest.",
  },
  LOOPING: {
    title: "The agent was going round in circles",
    advice:
      "The same calls kept failing the same way, even after it was told. Mend what they fail on before you retry.",
  },
  BUDGET_EXHAUSTED: {
    title: "A budget ran out",
    advice: "This run cannot go on. Raise the order's or the policy's budget before you start another.",
  },
};

const unknown: Guidance = {
  title: "The run stopped for a reason that this version does not know",
  advice: "No recovery is known to be safe. Look at its attempts and evidence, or revoke it.",
};

const cleared: Guidance = {
  title: "The action's outcome is now known",
  advice: "A retry resumes the run, and repeats no action by itself.",
};

interface Pause {
  stopContext: { recoveryAction: string } | null;
  unresolvedDispatches: unknown[];
}

/** Reports whether a run stopped over an unknown outcome, and has none any more. Its stop stays as it was signed. */
export function isCleared({ stopContext, unresolvedDispatches }: Pause): boolean {
  return stopContext?.recoveryAction === "RECONCILE" && unresolvedDispatches.length === 0;
}

/** A run's stop in one line, as things now stand. */
export function stopLineOf(run: RunLineFragment): string {
  return isCleared(run) ? `${cleared.title}.` : partsOf(run.stopContext?.message ?? "").summary;
}

export function guidanceFor(run: StoppedRunFragment): Guidance {
  const stop = run.stopContext;
  if (isCleared(run)) return cleared;
  return (stop && stop.category !== "UNKNOWN" ? byReasonCode[stop.reasonCode] : undefined) ?? unknown;
}

interface Certainty {
  tone: Tone;
  text: string;
}

const certainties: Record<DispatchCertainty, Certainty> = {
  NOT_DISPATCHED: { tone: "good", text: "No action was dispatched by the attempt that stopped" },
  CONFIRMED: { tone: "neutral", text: "What was dispatched has a receipt" },
  UNCONFIRMED: { tone: "warn", text: "Execution unconfirmed: something may have happened" },
};

/** What is known now of a stopped run's actions, which may be more than its stop says. */
export function certaintyOf(
  run: StoppedRunFragment,
  { dispatchCertainty }: { dispatchCertainty: DispatchCertainty },
): Certainty {
  const reconciled = run.reconciledDispatches.length > 0;
  if (run.heldRepeats && run.heldRepeats.outcome !== "FAILED") return { tone: "bad", text: "This would be a repeat" };
  if (run.unresolvedDispatches.length > 0) return certainties.UNCONFIRMED;
  if (isCleared(run) || reconciled) return { tone: "neutral", text: "Every outside action has a known outcome" };
  // Without a policy nothing is on record either way, which is no cause for alarm.
  if (dispatchCertainty === "UNCONFIRMED" && !run.policy)
    return { tone: "neutral", text: "This station has no policy, so Andon does not see what its worker does" };
  return certainties[dispatchCertainty];
}
