import type { ProgressFragment } from "../api/generated/graphql";
import { Meter } from "../ui/Meter";

export function Progress({ order }: { order: ProgressFragment }) {
  const { ordered, met, unmet } = order.progress;
  const label = `${met} of ${ordered} met${unmet > 0 ? `, ${unmet} unmet` : ""}`;
  return (
    <span className="progress">
      <Meter
        label={label}
        whole={ordered}
        parts={[
          { label: "Met", amount: met, tone: "good" },
          { label: "Unmet", amount: unmet, tone: "bad" },
        ]}
      />
      <small aria-hidden>{label}</small>
    </span>
  );
}
