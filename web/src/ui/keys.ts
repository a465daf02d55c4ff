import { useEffect, useEffectEvent } from "react";

// Every plain key is either a shortcut or text, and this file alone decides which. From the moment that a person
// picks a choice or starts to write, every key is text, wherever the focus goes and whatever leaves the screen.
// Only their own act ends that: Escape, sending what they wrote, or a click on a link or a button that leaves no text behind.

/** Where text goes while the person is writing. It may have left the page, or be no field at all. */
let writingIn: Element | undefined;
/** Where it went before a click. That was only a pause if the text is still there at the next key, as after Copy. */
let clickedOutOf: Element | undefined;

export function startWriting(place: Element): void {
  writingIn = place;
}

export function stopWriting(): void {
  writingIn = clickedOutOf = undefined;
}

export function isWritingIn(area: Element): boolean {
  return area.contains(writingIn ?? null);
}

const listeners = new Set<(keys: string) => (() => void) | undefined>();

/** Binds keys, such as "j" or "g i", for as long as the component is shown. */
export function useShortcuts(shortcuts: Partial<Record<string, () => void>>): void {
  const find = useEffectEvent((keys: string) => shortcuts[keys]);
  useEffect(() => {
    const listener = (keys: string) => find(keys);
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }, []);
}

const shortcutFor = (keys: string) => [...listeners].map((find) => find(keys)).find(Boolean);

function isField(target: EventTarget | undefined): target is HTMLElement {
  return (
    target instanceof HTMLElement &&
    target.matches("input:not([type=radio], [type=checkbox]), textarea, select, [contenteditable]")
  );
}

const hasText = (place: Element) => place instanceof HTMLTextAreaElement && place.isConnected && place.value !== "";

const isModified = (event: KeyboardEvent) =>
  (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");

/** Reports whether a key would put text in a field. A space only scrolls, or presses what the person tabbed to. */
function isText(event: KeyboardEvent): boolean {
  if (isModified(event)) return event.key === "v" && !event.altKey;
  return /^(\S|Dead|Process)$/u.test(event.key);
}

/**
 * Follows the keyboard. Text that has no field is given one by showField, which must focus it before it returns.
 * That is told whether the place where the person was writing has left the page.
 */
export function useKeyboard(showField: (overtaken: boolean) => void): void {
  const fieldless = useEffectEvent(showField);
  useEffect(() => {
    let afterG = false;
    function onKey(event: KeyboardEvent) {
      const [target] = event.composedPath();
      const keys = afterG ? `g ${event.key}` : event.key;
      afterG = false;
      if (document.querySelector("dialog[open]")) return;
      if (!writingIn && clickedOutOf && hasText(clickedOutOf)) startWriting(clickedOutOf);
      // An input method uses Escape to drop a half-made character. Safari tells only by the code.
      // eslint-disable-next-line @typescript-eslint/no-deprecated
      if (event.key === "Escape" && !event.isComposing && event.keyCode !== 229) {
        stopWriting();
        if (isField(target) && !target.isContentEditable) target.blur();
      }
      if (isField(target) || !isText(event)) return;
      if (!writingIn && !isModified(event)) {
        afterG = keys === "g";
        const shortcut = shortcutFor(keys);
        if (shortcut || afterG) {
          event.preventDefault();
          shortcut?.();
          return;
        }
      }
      // The browser types the key into whatever has the focus when this returns.
      if (isField(writingIn) && writingIn.isConnected) writingIn.focus();
      else fieldless(writingIn?.isConnected === false);
    }
    function onClick({ target }: MouseEvent) {
      if (!(target instanceof Element) || !target.closest("a, button") || target.closest("form")) return;
      clickedOutOf = writingIn ?? clickedOutOf;
      writingIn = undefined;
    }
    const following = new AbortController();
    const { signal } = following;
    addEventListener("keydown", onKey, { signal });
    addEventListener("click", onClick, { signal, capture: true });
    addEventListener("popstate", stopWriting, { signal });
    return () => {
      following.abort();
      stopWriting();
    };
  }, []);
}
