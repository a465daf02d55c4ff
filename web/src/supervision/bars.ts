import type { OutcomesQuery } from "../api/generated/graphql";
import type { Part } from "../ui/Meter";
import { tokensOf } from "../ui/usage";
import { count } from "../ui/words";
import type { Bar } from "./BarChart";

type Sums = NonNullable<OutcomesQuery["factory"]>;
export type OutcomeSum = Sums["outcomes"][number];
export type SpendSum = Sums["spend"][number];

export const outcomeKinds = [
  { field: "finished", label: "Finished", tone: "good" },
  { field: "stuckAgain", label: "Stuck again", tone: "warn" },
  { field: "dropped", label: "Dropped", tone: "bad" },
  { field: "open", label: "Still going", tone: "neutral" },
] as const;

export const measures = ["cost", "tokens", "decisions"] as const;
export type Measure = (typeof measures)[number];

const sum = <Row>(rows: Row[], amountOf: (row: Row) => number | null) =>
  rows.reduce((total, row) => total + (amountOf(row) ?? 0), 0);

export function outcomeBars(sums: OutcomeSum[], labelOf: (sum: OutcomeSum) => string): Bar[] {
  return [...Map.groupBy(sums, labelOf)].map(([label, group]) => {
    const parts: Part[] = outcomeKinds.map((kind) => ({ ...kind, amount: sum(group, (row) => row[kind.field]) }));
    const figures = parts
      .filter(({ amount }) => amount > 0)
      .map((part) => `${part.amount.toLocaleString()} ${part.label.toLowerCase()}`);
    return { label, parts, figures: figures.join(" · ") };
  });
}

function spendOf(group: SpendSum[]): Record<Measure, number> {
  return {
    cost: sum(group, ({ usage }) => Number(usage.cost)),
    tokens: sum(group, ({ usage }) => tokensOf(usage)),
    decisions: sum(group, ({ decisions }) => decisions),
  };
}

/** The first measure that anything was spent in. Supervisors that follow rules use no tokens. */
export function likeliestMeasure(sums: SpendSum[]): Measure {
  return measures.find((measure) => spendOf(sums)[measure] > 0) ?? "decisions";
}

export function spendBars(sums: SpendSum[], labelOf: (sum: SpendSum) => string, measure: Measure): Bar[] {
  return [...Map.groupBy(sums, labelOf)].map(([label, group]) => {
    const spend = spendOf(group);
    const unpriced = sum(group, ({ usage }) => usage.unpricedSteps);
    const figures = [
      spend.cost > 0 && `cost ${spend.cost.toLocaleString(undefined, { maximumFractionDigits: 6 })}`,
      spend.tokens > 0 && count(spend.tokens, "token"),
      count(spend.decisions, "decision"),
      unpriced > 0 && count(unpriced, "unpriced call"),
    ];
    return {
      label,
      parts: [{ label: measure, amount: spend[measure], tone: "accent" }],
      figures: figures.filter(Boolean).join(" · "),
    };
  });
}
