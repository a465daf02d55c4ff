import { LandingDismissDocument } from "../api/generated/graphql";
import { request } from "../api/request";
import type { Choice } from "../ui/Choices";

/** Taking an order's merge conflicts out of the inbox. */
export function dismissChoice(id: string): Choice {
  return {
    key: `${id} dismiss`,
    label: "Dismiss",
    hint: "Leave these items unmerged. Their branches stay, and only a different conflict comes back here",
    done: "Dismissed",
    onSubmit: () => request(LandingDismissDocument, { id }),
  };
}
