import { createContext, useCallback, useRef, useState, type ReactNode } from "react";
import { flushSync } from "react-dom";
import { TextArea } from "./fields";
import { startWriting, useKeyboard } from "./keys";

const reasons = {
  overtaken: "What you were answering was settled or changed while you typed.",
  closed: "The form that it was in has closed.",
  fieldless: "No field was open for it. To send a note, pick a choice that takes one.",
};

/** Shows text that was not sent, and why. If the person was overtaken in mid-typing, they go on typing there. */
export type KeepText = (text: string, reason: keyof typeof reasons) => void;

export const KeepTextContext = createContext<KeepText>(() => undefined);

/** Catches the text that has no form. It is in none itself, so no key that is pressed in it sends anything. */
export function UnsentText({ children }: { children: ReactNode }) {
  const field = useRef<HTMLTextAreaElement>(null);
  const [reason, setReason] = useState<keyof typeof reasons>();
  const [text, setText] = useState("");
  const keep: KeepText = useCallback((more, why) => {
    flushSync(() => {
      setReason(why);
      setText((earlier) => (earlier ? `${earlier}\n${more}` : more));
    });
    if (why === "closed") return;
    field.current?.focus();
    field.current?.setSelectionRange(field.current.value.length, field.current.value.length);
  }, []);
  useKeyboard((overtaken) => keep("", overtaken ? "overtaken" : "fieldless"));
  function discard() {
    setReason(undefined);
    setText("");
  }
  return (
    <KeepTextContext value={keep}>
      {children}
      {reason && (
        <section className="panel stack tight unsent" data-tone="warn" aria-label="Unsent text">
          <div role="alert">
            <h2>Your text was not sent</h2>
            <p>{reasons[reason]}</p>
          </div>
          <TextArea
            ref={field}
            label="What you typed"
            hint="Copy it if you need it. Esc brings the shortcuts back."
            rows={3}
            value={text}
            onChange={(event) => setText(event.target.value)}
            onFocus={(event) => startWriting(event.target)}
          />
          <button onClick={discard}>Discard it</button>
        </section>
      )}
    </KeepTextContext>
  );
}
