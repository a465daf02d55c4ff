import type { ReactNode } from "react";
import { revealInProse } from "./Code";

/** Labelled values. Those that are null, undefined or empty are left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }) {
  return (
    <dl className="facts">
      {Object.entries(of)
        .filter(([, value]) => value === 0 || Boolean(value))
        .map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd className="text">{typeof value === "string" ? revealInProse(value) : value}</dd>
          </div>
        ))}
    </dl>
  );
}
