import type { UsageFragment } from "../api/generated/graphql";
import { count } from "./words";

/** Null means that no tokens were reported, which is not the same as none. */
export function tokensOf({ inputTokens, outputTokens }: UsageFragment): number | null {
  return inputTokens === null && outputTokens === null ? null : (inputTokens ?? 0) + (outputTokens ?? 0);
}

export function describeUsage(usage: UsageFragment): string {
  const tokens = tokensOf(usage);
  const parts = [
    usage.steps > 0 && count(usage.steps, "step"),
    tokens !== null && count(tokens, "token"),
    usage.cost !== null && `cost ${usage.cost}`,
    usage.unpricedSteps > 0 && count(usage.unpricedSteps, "unpriced call"),
  ];
  return parts.filter(Boolean).join(" · ") || "None reported";
}
