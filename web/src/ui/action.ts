import { useMutation } from "@tanstack/react-query";
import { useRef } from "react";
import { refresh } from "../api/cache";
import { toast } from "./Toasts";

interface Options {
  /** What to say once it has worked. */
  done?: string;
  /** For a control that has no room for an error, or that may be gone by the time it comes. */
  toastErrors?: boolean;
  onDone?: () => void;
}

export interface Action<Input> {
  /** It does nothing while an earlier change is under way. */
  mutate: (input: Input) => void;
  isPending: boolean;
  error: Error | null;
}

/** Reports whether a click only completes a double click, whose first half has done what was meant. */
export const isRepeatClick = ({ detail }: { detail: number }) => detail > 1;

/** Changes something, and then reads the screen again: a refusal often means that it was out of date. */
export function useAction<Input = void>(
  change: (input: Input) => Promise<unknown>,
  { done, toastErrors, onDone }: Options = {},
): Action<Input> {
  // A second click or key can come before the render that has isPending.
  const underWay = useRef(false);
  const { mutate, isPending, error } = useMutation({
    mutationFn: change,
    onSuccess() {
      if (done) toast(done);
      onDone?.();
      return refresh();
    },
    onError(error) {
      if (toastErrors) toast(error.message, true);
      void refresh();
    },
    onSettled() {
      underWay.current = false;
    },
  });
  function mutateOnce(input: Input) {
    if (underWay.current) return;
    underWay.current = true;
    mutate(input);
  }
  return { mutate: mutateOnce, isPending, error };
}
