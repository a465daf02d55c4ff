import { useMutation, type UseMutationResult } from "@tanstack/react-query";
import { refresh } from "../api/cache";
import { toast } from "./Toasts";

interface Options {
  /** What to say once it has worked. */
  done?: string;
  /** For a control that has no room for an error, or that may be gone by the time it comes. */
  toastErrors?: boolean;
  onDone?: () => void;
}

/** Changes something, and then reads the screen again: a refusal often means that it was out of date. */
export function useAction<Input = void>(
  change: (input: Input) => Promise<unknown>,
  { done, toastErrors, onDone }: Options = {},
): UseMutationResult<unknown, Error, Input> {
  return useMutation({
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
  });
}
