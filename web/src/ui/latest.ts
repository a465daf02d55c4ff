import { useLayoutEffect, useRef } from "react";

/** For what follows a slow request: it calls the latest render's function, or none if the component has gone. */
export function useLatest<Input>(act: (input: Input) => void): (input: Input) => void {
  const latest = useRef<typeof act>(null);
  useLayoutEffect(() => {
    latest.current = act;
    return () => {
      latest.current = null;
    };
  });
  return (input) => latest.current?.(input);
}
