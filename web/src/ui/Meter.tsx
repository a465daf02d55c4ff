import type { Tone } from "./Badge";

export interface Part {
  label: string;
  amount: number;
  tone: Tone;
}

/** A bar of parts, out of a whole. */
export function Meter({ parts, whole, label }: { parts: Part[]; whole: number; label: string }) {
  return (
    <span className="meter" role="img" aria-label={label}>
      {parts
        .filter(({ amount }) => amount > 0)
        .map(({ label, amount, tone }) => (
          <span
            key={label}
            data-tone={tone}
            title={`${label}: ${amount.toLocaleString()}`}
            style={{ width: `${(100 * amount) / whole}%` }}
          />
        ))}
    </span>
  );
}
