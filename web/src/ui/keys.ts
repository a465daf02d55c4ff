import { useEffect, useEffectEvent } from "react";

function isTyping(target: EventTarget | undefined): target is HTMLElement {
  return (
    target instanceof HTMLElement &&
    target.matches("input:not([type=radio], [type=checkbox]), textarea, select, [contenteditable]")
  );
}

/** Hears the plain keys that are not typed into a field or a dialog. */
export function useKeys(hear: (key: string, event: KeyboardEvent) => void): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const [target] = event.composedPath();
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
    if (!isTyping(target)) hear(event.key, event);
    else if (event.key === "Escape" && !target.isContentEditable) target.blur();
  });
  useEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}
