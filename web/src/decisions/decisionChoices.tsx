import {
  DecisionRefreshDocument,
  DecisionResolveDocument,
  type DecisionAction,
  type OpenDecisionFragment,
} from "../api/generated/graphql";
import { request } from "../api/request";
import { Draft } from "../inbox/Draft";
import type { Choice } from "../ui/Choices";
import { actionHints, describeOption, isOpen } from "./wording";

const leadToARun: DecisionAction[] = ["RETRY", "HANDOFF", "REROUTE", "REASSIGN"];

/** The options that the server has checked for an open decision. */
export function decisionChoices(decision: OpenDecisionFragment): Choice[] {
  if (!isOpen(decision)) return [];
  const useful = decision.options.filter(({ action }) => action !== "REPLAN" || !decision.workOrder.replanRefusal);
  const options = useful.map((option): Choice => ({
    key: `${decision.id} ${describeOption(option)}`,
    label: describeOption(option),
    hint: actionHints[option.action],
    done: `Decided: ${describeOption(option)}`,
    danger: option.action === "DROP",
    fields: (
      <>
        {leadToARun.includes(option.action) && (
          <Draft key="guidance" about={decision.id} name="guidance" label="Guidance for the next run (optional)" />
        )}
        <Draft key="reason" about={decision.id} name="reason" rows={1} label="Reason, for the record (optional)" />
      </>
    ),
    onSubmit: (values) =>
      request(DecisionResolveDocument, {
        input: {
          decisionId: decision.id,
          ...option,
          guidance: values.optional("guidance"),
          reason: values.optional("reason"),
        },
      }),
  }));
  const refresh: Choice = {
    key: `${decision.id} refresh`,
    label: "Ask again",
    hint: "Put it to the same rung, with the facts as they are now",
    done: "Asked again",
    onSubmit: () => request(DecisionRefreshDocument, { id: decision.id }),
  };
  return decision.status === "STALE" ? [refresh, ...options] : options;
}
