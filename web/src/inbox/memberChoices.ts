import { MemberApproveDocument, type MemberFragment, type StoppedRunFragment } from "../api/generated/graphql";
import { request } from "../api/request";
import { decisionChoices } from "../decisions/decisionChoices";
import { recoveryChoices, repeats, revokeChoices } from "../runs/runChoices";
import type { Choice } from "../ui/Choices";

/** What an approval resolves to if the action needs another. */
export const stillWaits = Symbol("still waits");

async function approve({ id, stopContext, heldProposal }: StoppedRunFragment) {
  const input = { runId: id, stopId: stopContext?.id, actionDigest: heldProposal?.actionDigest ?? "" };
  const { run } = (await request(MemberApproveDocument, { input })).runApprove;
  return run.status === "PAUSED" && run.stopContext?.id === input.stopId ? stillWaits : undefined;
}

function runChoices(run: StoppedRunFragment): Choice[] {
  // A revocation names no stop, so it is only for a run that can never stop anew.
  if (run.stopContext?.recoveryAction === "NEW_TASK") return revokeChoices(run);
  return run.openRecoveries.flatMap((recovery) => {
    // What may have been carried out already is approved alone.
    if (recovery === "RECONCILE" || (recovery === "APPROVE" && repeats(run))) return [];
    const choices = recoveryChoices({ ...run, openRecoveries: [recovery], grantable: false });
    return recovery === "APPROVE" ? choices.map((choice) => ({ ...choice, onSubmit: () => approve(run) })) : choices;
  });
}

/** The choices that can be made for an entry together with others. Each names the stop or the decision that was shown. */
export function memberChoices({ kind, run, decision }: MemberFragment): Choice[] {
  if (kind === "PAUSED_RUN") return run?.stopContext ? runChoices(run) : [];
  return decision ? decisionChoices(decision) : [];
}
