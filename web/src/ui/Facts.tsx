import type { ReactNode } from "react";

/** Labelled values. Those that are null, undefined or empty are left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }) {
  return (
    <dl className="facts">
      {Object.entries(of)
        .filter(([, value]) => value === 0 || Boolean(value))
        .map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd className="text">{value}</dd>
          </div>
        ))}
    </dl>
  );
}
