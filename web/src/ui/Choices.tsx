import { useId, useRef, useState, type KeyboardEvent, type ReactNode } from "react";
import { flushSync } from "react-dom";
import { Form, type FormProps } from "./Form";
import type { FormValues } from "./formValues";
import { useShortcuts } from "./keys";
import { Notice } from "./Notice";
import { useTyping } from "./typing";

/** One way to settle something. */
export interface Choice extends Pick<FormProps, "onSubmit" | "danger"> {
  /** Names the choice and what it acts on, so that it is no longer picked once that has changed. */
  key: string;
  label: string;
  hint: string;
  done: string;
  /** Each is a TextArea, where Enter sends nothing. What is typed in one stays when another choice has the same key. */
  fields?: ReactNode;
  /** Set if what waits is still there afterwards. */
  partial?: boolean;
}

/** What a choice's `onSubmit` resolves to if it has resumed other runs too. */
export class AlsoResumed {
  constructor(readonly runIds: string[]) {}
}

export type OnSettled = (alsoResumedRunIds: string[]) => void;

/** Follows which choices the person has seen, and where, since a key or a click may be meant for one that has moved. */
function useSeen(choices: Choice[]) {
  // Null expects a change that the person has made themselves.
  const [seen, setSeen] = useState<Choice[] | null>(choices);
  const moved = seen !== null && choices.some(({ key }, i) => i < seen.length && key !== seen[i]?.key);
  if (seen && !moved && seen.length < choices.length) setSeen(choices);
  const isUnseen = (choice: Choice) => moved && !seen.some(({ key }) => key === choice.key);
  return { moved, isUnseen, setSeen };
}

/** Lets a person pick one choice, by pointer or by its number, and then confirm it. */
export function Choices({ choices, onSettled }: { choices: Choice[]; onSettled?: OnSettled }) {
  const name = useId();
  const [typing, fields] = useTyping();
  const { moved, isUnseen, setSeen } = useSeen(choices);
  const [pickedKey, setPickedKey] = useState<string>();
  const picked = choices.find(({ key }) => key === pickedKey);
  // The arrows go on through the choices, and a finger should not raise a keyboard.
  const focusStays = useRef(false);
  const alsoResumed = useRef<string[]>([]);

  function pick({ key }: Choice, focus: boolean) {
    flushSync(() => setPickedKey(key));
    setSeen(choices);
    typing.start({ focus });
  }
  const numbered = moved ? [] : choices.slice(0, 9);
  useShortcuts(Object.fromEntries(numbered.map((choice, i) => [i + 1, () => pick(choice, true)])));

  function onRadioKey(event: KeyboardEvent) {
    focusStays.current = true;
    if (event.key === "Enter") event.preventDefault(); // The browser would send the form.
  }
  async function send(values: FormValues) {
    if (!picked) return;
    setSeen(null);
    const sent = picked.onSubmit(values);
    await typing.send(sent).catch((error: unknown) => {
      setSeen(choices);
      throw error;
    });
    const result = await sent;
    alsoResumed.current = result instanceof AlsoResumed ? result.runIds : [];
    setPickedKey((key) => (key === picked.key ? undefined : key));
  }
  return (
    <Form
      submit={picked?.label ?? "Pick a choice"}
      onSubmit={send}
      done={picked?.done}
      onDone={picked?.partial ? undefined : () => onSettled?.(alsoResumed.current)}
      danger={picked?.danger}
      disabled={!picked}
      toastErrors
    >
      <div
        role="radiogroup"
        aria-label="Choices"
        className="choices"
        onKeyDown={onRadioKey}
        onPointerDown={({ pointerType }) => (focusStays.current = pointerType === "touch")}
      >
        {choices.map((choice) => (
          <label key={choice.key}>
            <input
              type="radio"
              name={name}
              checked={choice === picked}
              disabled={isUnseen(choice)}
              readOnly
              onClick={() => pick(choice, !focusStays.current)}
            />
            <span>
              <strong>{choice.label}</strong> <small>{choice.hint}</small>
            </span>
            {numbered.includes(choice) && <kbd aria-hidden>{numbered.indexOf(choice) + 1}</kbd>}
          </label>
        ))}
      </div>
      {moved && (
        <Notice tone="warn">
          <p role="alert">This changed while you had it open. Read it again before you pick.</p>
          <button type="button" onClick={() => setSeen(choices)}>
            I have read it
          </button>
        </Notice>
      )}
      {picked && (
        <div ref={fields} tabIndex={-1} className="stack picked">
          {picked.fields ?? <small>This choice takes no note.</small>}
        </div>
      )}
    </Form>
  );
}
