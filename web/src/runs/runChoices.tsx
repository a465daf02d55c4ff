import {
  RunApproveDocument,
  RunClarifyDocument,
  RunDeclineDocument,
  RunReconcileDocument,
  RunRetryDocument,
  RunRevokeDocument,
  type PermitFragment,
  type Recovery,
  type StoppedRunFragment,
} from "../api/generated/graphql";
import { request } from "../api/request";
import { grantChoices } from "../grants/grantChoice";
import { Draft } from "../inbox/Draft";
import type { Choice } from "../ui/Choices";

/** The two statements that a person can make about a claimed action, unless only its service's receipt is missing. */
export function reconcileChoices(permit: PermitFragment): Choice[] {
  const answered = permit.receipts.some(({ status }) => status !== "UNKNOWN");
  if (answered && !permit.disputed) return [];
  return [true, false].map((happened) => ({
    key: `${permit.id} ${String(happened)}`,
    label: happened ? "It happened" : "It did not happen",
    hint: `${permit.proposal.action} ${permit.proposal.actionDigest.slice(0, 8)} ${happened ? "took effect outside" : "left no trace, and is safe to do again"}`,
    done: "Reconciled",
    partial: true,
    fields: (
      <Draft
        key={permit.id}
        about={permit.id}
        name="note"
        label="How do you know?"
        hint="This is signed into the evidence."
        required
      />
    ),
    onSubmit: (values) =>
      request(RunReconcileDocument, {
        input: { runId: permit.run.id, permitId: permit.id, happened, note: values.text("note") },
      }),
  }));
}

/** Whether a run holds an action that may have been carried out already. */
export function repeats(run: StoppedRunFragment | null): boolean {
  return Boolean(run?.heldRepeats && run.heldRepeats.outcome !== "FAILED");
}

/** The recoveries that the server says are open. Each names the stop that the person saw. */
export function recoveryChoices(run: StoppedRunFragment): Choice[] {
  const stop = { runId: run.id, stopId: run.stopContext?.id };
  const key = (recovery: Recovery) => `${stop.stopId ?? ""} ${recovery}`;
  const repeat = repeats(run);
  const approving = repeat ? "Have this action done a second time" : "Let this exact action through, once";
  const waits = (run.approvers?.missing ?? 0) > 1;
  const choices: Record<Recovery, Choice[]> = {
    APPROVE: [
      {
        key: `${key("APPROVE")} ${String(repeat)}`,
        label: "Approve",
        hint: waits ? "Add your approval. It then waits for someone else's" : approving,
        danger: repeat,
        done: waits ? "Your approval is counted" : "Approved",
        partial: waits,
        onSubmit: () =>
          request(RunApproveDocument, { input: { ...stop, actionDigest: run.heldProposal?.actionDigest ?? "" } }),
      },
    ],
    DECLINE: [
      {
        key: key("DECLINE"),
        label: "Decline",
        hint: "The run goes on without it",
        done: "Declined",
        fields: (
          <Draft
            key="decline"
            about={key("DECLINE")}
            name="message"
            label="What should the agent do instead?"
            required
          />
        ),
        onSubmit: (values) => request(RunDeclineDocument, { input: { ...stop, message: values.text("message") } }),
      },
    ],
    CLARIFY: [
      {
        key: key("CLARIFY"),
        label: "Answer",
        hint: "Send a message, and the run goes on",
        done: "Answered",
        fields: (
          <Draft key="answer" about={key("CLARIFY")} name="message" label="Your message" rows={3} required autoFocus />
        ),
        onSubmit: (values) => request(RunClarifyDocument, { input: { ...stop, message: values.text("message") } }),
      },
    ],
    RETRY: [
      {
        key: key("RETRY"),
        label: "Retry",
        hint: "Resume the run. This repeats no action by itself",
        done: "Resumed",
        onSubmit: () => request(RunRetryDocument, { input: stop }),
      },
    ],
    RECONCILE: run.unresolvedDispatches.flatMap(reconcileChoices),
  };
  return [...run.openRecoveries.flatMap((recovery) => choices[recovery]), ...grantChoices(run)];
}

export function revokeChoices(run: StoppedRunFragment): Choice[] {
  if (run.revokeRefusal !== null) return [];
  const onSubmit = () => request(RunRevokeDocument, { id: run.id });
  return [
    {
      key: `${run.id} revoke`,
      label: "Revoke",
      hint: "End this run for good. Its card, if it has one, goes to a person",
      done: "Revoked",
      danger: true,
      onSubmit,
    },
  ];
}
