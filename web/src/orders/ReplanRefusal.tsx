import type { OrderControlsFragment } from "../api/generated/graphql";

/** Says why Replan is missing, where there is something for it to cover. */
export function ReplanRefusal({ order: { replanRefusal, unmet } }: { order: OrderControlsFragment }) {
  if (!replanRefusal || unmet.totalCount === 0) return null;
  return <p className="text muted">Replan is not open: {replanRefusal}.</p>;
}
