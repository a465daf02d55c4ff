import type { ProgressFragment } from "../api/generated/graphql";
import { Meter } from "../ui/Meter";

export function Progress({ order }: { order: ProgressFragment }) {
  const all = order.items.totalCount - order.proposed.totalCount - order.rejected.totalCount;
  const [met, unmet] = [order.met.totalCount, order.unmet.totalCount];
  const label = `${met} of ${all} met${unmet > 0 ? `, ${unmet} unmet` : ""}`;
  return (
    <span className="progress">
      <Meter
        label={label}
        whole={all}
        parts={[
          { label: "Met", amount: met, tone: "good" },
          { label: "Unmet", amount: unmet, tone: "bad" },
        ]}
      />
      <small aria-hidden>{label}</small>
    </span>
  );
}
