import type { EffortFragment } from "../api/generated/graphql";
import { tokensOf } from "../ui/usage";
import { count } from "../ui/words";

/** Tokens or a cost, with the number of runs that it leaves out. Its text is null if nothing is known. */
export interface Amount {
  text: string | null;
  leftOut: number;
}

/** Zero is not known either, when runs that may have spent are left out. */
function amount(value: number | null, leftOut: number, format?: Intl.NumberFormatOptions): Amount {
  const known = value !== null && (value > 0 || leftOut === 0);
  return { text: known ? value.toLocaleString(undefined, format) : null, leftOut };
}

export const tokensIn = ({ usage, runsWithoutTokens }: EffortFragment) => amount(tokensOf(usage), runsWithoutTokens);

export function costIn({ usage, runsWithoutCost }: EffortFragment): Amount {
  const cost = usage.cost === null ? null : Number(usage.cost);
  const maximumFractionDigits = cost !== null && cost < 0.1 ? 4 : 2;
  return amount(cost, runsWithoutCost, { minimumFractionDigits: 2, maximumFractionDigits });
}

/** A part never passes for the whole. */
export function inWords({ text, leftOut }: Amount): string {
  if (text === null) return leftOut > 0 ? "unknown" : "none yet";
  return leftOut > 0 ? `at least ${text}` : text;
}

export function whatIsLeftOut({ leftOut }: Amount, { runs }: EffortFragment, what: string): string | null {
  return leftOut > 0 ? `${leftOut.toLocaleString()} of ${count(runs, "run")} reported no ${what}.` : null;
}

export function lengthOf(seconds: number): string {
  const whole = Math.round(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  if (hours > 0) return `${hours}h ${minutes}m`;
  return minutes > 0 ? `${minutes}m ${whole % 60}s` : `${whole}s`;
}
