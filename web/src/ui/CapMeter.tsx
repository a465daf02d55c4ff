import { Meter } from "./Meter";
import { sentence } from "./words";

const nearlySpent = 0.8;

/** How much of one cap is used. */
export function CapMeter({ use }: { use: { cap: string; used: string; limit: string; share: number } }) {
  const { cap, used, limit, share } = use;
  const label = `${sentence(cap)}: ${used} of a cap of ${limit}`;
  const tone = share >= 1 ? "bad" : share >= nearlySpent ? "warn" : "busy";
  return (
    <span>
      <Meter label={label} whole={1} parts={[{ label: "Used", amount: Math.min(share, 1), tone }]} />
      <small aria-hidden>{label}</small>
    </span>
  );
}
