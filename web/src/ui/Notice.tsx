import type { ReactNode } from "react";
import { faultsOf } from "../api/request";
import type { Tone } from "./Badge";
import { sentence } from "./words";

export function Notice({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }) {
  return (
    <div className="notice" data-tone={tone}>
      {children}
    </div>
  );
}

export function ErrorNotice({ error }: { error: Error | null }) {
  if (!error) return null;
  const faults = faultsOf(error);
  return (
    <div role="alert" className="notice" data-tone="bad">
      {!faults ? (
        <p className="text">{sentence(error.message)}</p>
      ) : (
        <ul>
          {faults.map(({ line, path, message }, i) => (
            <li key={i} className="text">
              {line > 0 && <strong>Line {line}: </strong>}
              {path && <code>{path}</code>} {message}
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
