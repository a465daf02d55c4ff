import { useId, useRef, useState, type ReactNode } from "react";
import { Form, type FormProps } from "./Form";
import { useKeys } from "./keys";

/** One way to settle something. */
export interface Choice extends Pick<FormProps, "onSubmit" | "danger"> {
  /** Names the choice and what it acts on, so that it is no longer picked once that has changed. */
  key: string;
  label: string;
  hint: string;
  done: string;
  /** Each has a key. What is typed in one stays when another choice has the same key. */
  fields?: ReactNode;
  /** Set if what waits is still there afterwards. */
  partial?: boolean;
}

/** Lets a person pick one choice, by pointer or by its number, and then confirm it. */
export function Choices({ choices, onSettled }: { choices: Choice[]; onSettled?: () => void }) {
  const name = useId();
  const radios = useRef<HTMLDivElement>(null);
  const [pickedKey, setPickedKey] = useState<string>();
  const picked = choices.find(({ key }) => key === pickedKey);
  useKeys((key, event) => {
    const radio = /^[1-9]$/.test(key) ? radios.current?.querySelectorAll("input")[Number(key) - 1] : undefined;
    if (!radio) return;
    event.preventDefault();
    radio.focus();
    radio.click();
  });
  return (
    <Form
      submit={picked?.label ?? "Pick a choice"}
      onSubmit={(values) => picked?.onSubmit(values) ?? Promise.resolve()}
      done={picked?.done}
      onDone={picked?.partial ? undefined : onSettled}
      danger={picked?.danger}
      disabled={!picked}
      toastErrors
    >
      <div ref={radios} role="radiogroup" aria-label="Choices" className="choices">
        {choices.map((choice, i) => (
          <label key={choice.key}>
            <input type="radio" name={name} checked={choice === picked} onChange={() => setPickedKey(choice.key)} />
            <span>
              <strong>{choice.label}</strong> <small>{choice.hint}</small>
            </span>
            {i < 9 && <kbd aria-hidden>{i + 1}</kbd>}
          </label>
        ))}
      </div>
      {picked?.fields && <div className="stack">{picked.fields}</div>}
    </Form>
  );
}
