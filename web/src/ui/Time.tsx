import { useSyncExternalStore } from "react";

const tickMs = 15_000;
const units: [Intl.RelativeTimeFormatUnit, number][] = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
];
const relative = new Intl.RelativeTimeFormat("en", { style: "narrow" });
const absolute = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });

function onTick(tick: () => void): () => void {
  const timer = setInterval(tick, tickMs);
  return () => clearInterval(timer);
}

function fromNow(at: string): string {
  const ms = Date.parse(at) - Date.now();
  const unit = units.find(([, length]) => Math.abs(ms) >= length);
  return unit ? relative.format(Math.trunc(ms / unit[1]), unit[0]) : ms > tickMs ? "soon" : "just now";
}

/** An Arabic date has marks of direction, which would be written out like anyone's. */
export const dateOf = (at: string): string => absolute.format(new Date(at)).replace(/\p{Cf}/gu, "");

/** An instant, relative to now. Its tooltip has the date. */
export function Time({ at }: { at: string }) {
  return (
    <time dateTime={at} title={dateOf(at)}>
      {useSyncExternalStore(onTick, () => fromNow(at))}
    </time>
  );
}
