import type { OrderControlsFragment } from "../api/generated/graphql";
import { NotOpen } from "../ui/NotOpen";

/** Says why Replan is missing, where there is something for it to cover. */
export function ReplanRefusal({ order: { replanRefusal, unmet } }: { order: OrderControlsFragment }) {
  return unmet.totalCount > 0 && <NotOpen controls={["Replan"]} why={replanRefusal} />;
}
