import {
  ItemAcceptDocument,
  ItemRejectDocument,
  OrderCancelDocument,
  OrderPauseDocument,
  OrderReplanDocument,
  OrderResumeDocument,
  type ItemFragment,
  type OrderControlsFragment,
} from "../api/generated/graphql";
import { request } from "../api/request";
import type { Choice } from "../ui/Choices";
import { count } from "../ui/words";

/** What the server says can be done to an order. */
export function orderChoices(order: OrderControlsFragment, { pause = true } = {}): Choice[] {
  const { id, controls, replansLeft, unmet } = order;
  const choices: (Omit<Choice, "key"> | false)[] = [
    order.replanRefusal === null && {
      label: "Replan the rest",
      hint: `The planner proposes new items to cover the ${count(unmet.totalCount, "unmet item")}, and changes nothing else. This order has ${count(replansLeft, "replan")} left, and this uses one`,
      done: "The planner has been asked",
      onSubmit: () => request(OrderReplanDocument, { id }),
    },
    pause &&
      controls.pauseRefusal === null && {
        label: "Pause",
        hint: "Stop the order's work for now. Running cards are superseded, and start again when it resumes",
        done: "Paused",
        onSubmit: () => request(OrderPauseDocument, { id }),
      },
    controls.resumeRefusal === null && {
      label: "Resume",
      hint: "Let the order's work go on",
      done: "Resumed",
      onSubmit: () => request(OrderResumeDocument, { id }),
    },
    controls.cancelRefusal === null && {
      label: "Cancel order",
      hint: "End the order for good, and drop its live cards",
      done: "Cancelled",
      danger: true,
      onSubmit: () => request(OrderCancelDocument, { id }),
    },
  ];
  return choices.flatMap((choice) => (choice ? { ...choice, key: `${id} ${choice.label}` } : []));
}

/** Accepting and rejecting proposed items, all together. */
export function proposalChoices(workOrderId: string, items: ItemFragment[]): Choice[] {
  const input = { workOrderId, itemIds: items.map(({ id }) => id) };
  const which = count(items.length, "item");
  return [
    {
      key: `${input.itemIds.join()} accept`,
      label: `Accept ${which}`,
      hint: "The new work starts, and what it covers can then only be dropped",
      done: "Accepted",
      onSubmit: () => request(ItemAcceptDocument, { input }),
    },
    {
      key: `${input.itemIds.join()} reject`,
      label: `Reject ${which}`,
      hint: "What is unmet stays unmet",
      done: "Rejected",
      onSubmit: () => request(ItemRejectDocument, { input }),
    },
  ];
}
