import type { ActivityLineFragment } from "../api/generated/graphql";
import { toneOf, type Tone } from "../ui/Badge";
import { words } from "../ui/words";

/** What came of a permit, in a word or two. */
export function outcomeOf(permit: ActivityLineFragment): { text: string; tone: Tone } {
  if (permit.disputed) return { text: "Disputed", tone: "bad" };
  if (permit.outcome) return { text: words(permit.outcome), tone: toneOf(permit.outcome) };
  if (permit.unresolved) return { text: "Unknown", tone: "warn" };
  return { text: permit.claimedAt ? "No receipt" : "Not used", tone: "neutral" };
}
