import type { OrderStatusFragment, StandstillKind } from "../api/generated/graphql";
import { Badge, Status, type Tone } from "../ui/Badge";

const badges: Record<StandstillKind, { label: string; tone: Tone }> = {
  FACTORY_PAUSED: { label: "Factory paused", tone: "warn" },
  FACTORY_CAPPED: { label: "Factory at its cap", tone: "warn" },
  BUDGET_SPENT: { label: "Budget spent", tone: "bad" },
};

/** An order's status, or what stands in its way if it is open in name only. */
export function OrderStatus({ order: { status, standstill } }: { order: OrderStatusFragment }) {
  if (!standstill) return <Status of={status} />;
  const { label, tone } = badges[standstill.kind];
  return <Badge tone={tone}>{label}</Badge>;
}
