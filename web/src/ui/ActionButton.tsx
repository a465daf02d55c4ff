import type { ReactNode } from "react";
import { isRepeatClick, useAction } from "./action";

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
    <button
      type="button"
      className={className}
      aria-label={label}
      disabled={isPending}
      onClick={(click) => isRepeatClick(click) || mutate()}
    >
      {children}
    </button>
  );
}
