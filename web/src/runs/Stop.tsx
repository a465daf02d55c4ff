import { readOnce, useData } from "../api/cache";
import { StoppedAttemptDocument, type ProposalFragment, type StoppedRunFragment } from "../api/generated/graphql";
import { nodeOf } from "../api/node";
import { Badge } from "../ui/Badge";
import { Facts } from "../ui/Facts";
import { words } from "../ui/words";
import { Action } from "./Action";
import { Approvers } from "./Approvers";
import { Dispatches, Repeat } from "./Dispatch";
import { Excerpt } from "./Excerpt";
import { partsOf } from "./failure";
import { certaintyOf, guidanceFor, isCleared } from "./guidance";
import { LapsedApprovals } from "./LapsedApprovals";
import { Observation } from "./Observation";
import { dispatchesOf } from "./piece";

/** The action that was held or denied. A held one is the run's own, whose digest an approval names. */
function StoppedAction({ held, attemptId }: { held: ProposalFragment | null; attemptId: string }) {
  const { data } = useData(StoppedAttemptDocument, { id: attemptId }, readOnce);
  const attempt = data && nodeOf(data);
  const [proposal, guardian] = [held ?? attempt?.proposal, attempt?.guardian];
  if (!proposal) return null;
  return (
    <>
      <Action proposal={proposal} effect={attempt?.classification.effect} />
      <Facts
        of={{
          "Agent's rationale": attempt?.message,
          "Guardian's judgment": guardian?.judgment && `${words(guardian.judgment)}. ${guardian.reason ?? ""}`,
        }}
      />
    </>
  );
}

/** Why a run stopped, what it was about to do or may have done, and what that calls for. */
export function Stop({ run }: { run: StoppedRunFragment }) {
  const { stopContext: stop, heldRepeats: earlier } = run;
  const dispatches = <Dispatches permits={dispatchesOf(run).filter(({ id }) => id !== earlier?.id)} />;
  if (!stop) return dispatches;
  const certainty = certaintyOf(run, stop);
  return (
    <>
      {earlier && <Repeat earlier={earlier} />}
      {!isCleared(run) && !(earlier && stop.reasonCode === "APPROVAL_REQUIRED") && (
        <blockquote className="text" tabIndex={0}>
          {partsOf(stop.message).summary}
        </blockquote>
      )}
      <Excerpt message={stop.message} />
      {(run.heldProposal || stop.category === "POLICY") && (
        <StoppedAction held={run.heldProposal} attemptId={stop.attemptId ?? ""} />
      )}
      <LapsedApprovals run={run} />
      {run.approvers && <Approvers of={run.approvers} />}
      {dispatches}
      {stop.attemptId && run.status === "PAUSED" && <Observation attemptId={stop.attemptId} />}
      <div className="row">
        <Badge tone={certainty.tone}>{certainty.text}</Badge>
        {!isCleared(run) && (
          <small>
            <code>{stop.reasonCode}</code> from the {stop.source.toLowerCase()}
          </small>
        )}
      </div>
      <p className="muted">{guidanceFor(run).advice}</p>
      {run.kind !== "WORKER" && (
        <p className="muted">This run itself is never recovered. Its decision or replan carries on from here.</p>
      )}
    </>
  );
}
