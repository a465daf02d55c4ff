import { use, useState, type RefCallback } from "react";
import { isWritingIn, startWriting, stopWriting } from "./keys";
import { KeepTextContext, type KeepText } from "./UnsentText";

/** What a person types into fields that another's act can take off the screen. It is sent, given up by them, or kept. */
class Typing {
  readonly #keep: KeepText;
  #area?: HTMLElement;
  #edited = new Set<HTMLInputElement | HTMLTextAreaElement>();
  /** Whether the text as it now stands reached the server. */
  #sent?: Promise<boolean>;

  constructor(keep: KeepText) {
    this.#keep = keep;
  }

  readonly watch = (area: HTMLElement | null) => {
    if (!area) return undefined;
    this.#area = area;
    const watching = new AbortController();
    const { signal } = watching;
    area.addEventListener("focusin", ({ target }) => startWriting(target as Element), { signal });
    area.addEventListener("input", ({ target }) => this.#typed(target as HTMLInputElement), { signal });
    return () => {
      watching.abort();
      // This is still before the next key, and after the render that removes the fields.
      queueMicrotask(() => area.isConnected || this.#closed(area));
    };
  };

  /** Makes every key that follows text, for the first field if there is one. */
  start({ focus }: { focus: boolean }): void {
    const place = this.#area?.querySelector("textarea") ?? this.#area;
    if (!place) return;
    startWriting(place);
    if (focus) place.focus();
  }

  send(request: Promise<unknown>): Promise<unknown> {
    stopWriting();
    this.#sent = request.then(
      () => true,
      () => false,
    );
    return request;
  }

  giveUp(): void {
    stopWriting();
    this.#edited.clear();
  }

  #typed(field: HTMLInputElement) {
    startWriting(field);
    this.#sent = undefined;
    if (field.matches("textarea, input:not([type=checkbox])")) this.#edited.add(field);
  }

  #closed(area: HTMLElement) {
    const text = [...this.#edited].flatMap((field) => (area.contains(field) && field.value) || []).join("\n");
    const sent = this.#sent;
    this.#edited.clear();
    this.#sent = undefined;
    if (!text) return;
    if (sent) void sent.then((arrived) => arrived || this.#keep(text, "closed"));
    else this.#keep(text, isWritingIn(area) ? "overtaken" : "closed");
  }
}

/** Also returns the ref for the element around the fields. */
export function useTyping(): [Typing, RefCallback<HTMLElement>] {
  const keep = use(KeepTextContext);
  const [typing] = useState(() => new Typing(keep));
  return [typing, typing.watch];
}
