import { Link } from "wouter";
import type { DecisionFragment, Tier } from "../api/generated/graphql";
import type { Paths } from "../app/paths";
import { LongText } from "../runs/LongText";
import { Badge } from "../ui/Badge";
import { Step } from "../ui/Timeline";
import { words } from "../ui/words";
import { rungTones, verdictOf, whoOf } from "./wording";

export function Rung({ tier }: { tier: Tier }) {
  return <Badge tone={rungTones[tier]}>{words(tier)}</Badge>;
}

/** One rung's turn, in a timeline. Where that has several cards in it, about names this one. */
export function DecisionStep({ decision, paths, about }: { decision: DecisionFragment; paths: Paths; about?: string }) {
  return (
    <Step
      tone={rungTones[decision.tier]}
      at={decision.settledAt ?? decision.createdAt}
      title={
        <>
          <Rung tier={decision.tier} /> <span>{whoOf(decision)}</span>
          <Link href={paths.decision(decision.id)}>{verdictOf(decision)}</Link>
          {about && <small>{about}</small>}
        </>
      }
    >
      {decision.trigger === "MANUAL" && !decision.parent && <LongText>{decision.situation}</LongText>}
      {decision.reason && <LongText>{decision.reason}</LongText>}
      {decision.guidance && <LongText>{`Guidance: ${decision.guidance}`}</LongText>}
    </Step>
  );
}
