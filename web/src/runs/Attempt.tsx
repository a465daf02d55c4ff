import type { ReactNode } from "react";
import type { AttemptFragment } from "../api/generated/graphql";
import { Badge, Status } from "../ui/Badge";
import { Time } from "../ui/Time";
import { words } from "../ui/words";
import { Action } from "./Action";
import { Observation } from "./Observation";
import { Receipts } from "./Receipts";

function Voice({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div role="group" aria-label={title} className="stack tight">
      <h4>{title}</h4>
      {children}
    </div>
  );
}

/** One attempt. What the agent said, what the guardian said, what Andon ruled and what happened never share a box. */
export function Attempt({ attempt }: { attempt: AttemptFragment }) {
  const { proposal, guardian, classification: ruled, permit } = attempt;
  return (
    <li className="panel stack">
      <div className="row">
        <h3>{words(attempt.outcome) || "Waiting for the model"}</h3>
        {ruled.verdict ? <Status of={ruled.verdict} /> : <Badge>No verdict yet</Badge>}
        <small className="end">
          <Time at={attempt.createdAt} />
        </small>
      </div>
      <Observation attemptId={attempt.id} />
      {proposal && <Action proposal={proposal} effect={ruled.effect} />}
      <div className="voices">
        <Voice title="The agent reported">
          <p className={attempt.message ? "text" : "muted"}>{attempt.message ?? "No rationale."}</p>
        </Voice>
        <Voice title="The guardian judged">
          {guardian?.judgment ? (
            <>
              <div className="row">
                <Status of={guardian.judgment} /> <small>{guardian.agent}</small>
              </div>
              <p className="text">{guardian.reason ?? ""}</p>
            </>
          ) : (
            <p className="muted">{guardian ? `${guardian.agent} has given no judgment.` : "None was asked."}</p>
          )}
        </Voice>
        <Voice title="Andon classified">
          {ruled.ruling && <Status of={ruled.ruling} />}
          <p className="text">{ruled.rulingReason}</p>
          {ruled.reason !== ruled.rulingReason && <p className="text">{ruled.reason}</p>}
          {ruled.waived && <p className="text">Not enforced: {ruled.waived}</p>}
          {ruled.stopContext && (
            <p>
              {words(ruled.stopContext.category)} stop: <code>{ruled.stopContext.reasonCode}</code>
            </p>
          )}
        </Voice>
        <Voice title="Receipts">
          {permit ? <Receipts permit={permit} /> : <p className="muted">It had no permit.</p>}
        </Voice>
      </div>
    </li>
  );
}
