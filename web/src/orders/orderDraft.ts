import type { BudgetFragment } from "../api/generated/graphql";

/** An order that is being written. */
export interface OrderDraft {
  /** One key for the draft's life, so that sending it again after a lost answer places one order. */
  idempotencyKey: string;
  /** The number of each item. None is used twice, so that a new item has nothing of a removed one. */
  items: number[];
  lastItem: number;
  /** What each edited field holds, by its name. */
  typed: Partial<Record<string, string>>;
}

export function emptyDraft(): OrderDraft {
  return { idempotencyKey: crypto.getRandomValues(new Uint32Array(4)).join("-"), items: [1], lastItem: 1, typed: {} };
}

export function budgetOf({ typed }: OrderDraft): BudgetFragment {
  const number = (text?: string) => (text ? Number(text) : null);
  return {
    runs: number(typed.runs),
    steps: number(typed.steps),
    tokens: number(typed.tokens),
    cost: typed.cost || null,
    time: typed.time || null,
  };
}
