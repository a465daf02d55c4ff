import type { ReactNode } from "react";
import { useAction } from "./action";

interface Props {
  action: () => Promise<unknown>;
  done?: string;
  className?: string;
  label?: string;
  children: ReactNode;
}

/** A button for a change that needs no confirmation. */
export function ActionButton({ action, done, className, label, children }: Props) {
  const { mutate, isPending } = useAction(action, { done, toastErrors: true });
  return (
    <button type="button" className={className} aria-label={label} disabled={isPending} onClick={() => mutate()}>
      {children}
    </button>
  );
}
