import type { ReactNode } from "react";
import type { Tone } from "./Badge";
import { Time } from "./Time";

export function Timeline({ children }: { children: ReactNode }) {
  return <ol className="timeline">{children}</ol>;
}

interface StepProps {
  tone: Tone;
  title: ReactNode;
  at?: string;
  children?: ReactNode;
}

export function Step({ tone, title, at, children }: StepProps) {
  return (
    <li data-tone={tone}>
      <div className="row">
        {title}
        {at && (
          <small className="end">
            <Time at={at} />
          </small>
        )}
      </div>
      <div className="muted">{children}</div>
    </li>
  );
}
