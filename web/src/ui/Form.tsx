import { useEffect, useRef, type KeyboardEvent, type ReactNode, type SubmitEvent } from "react";
import { isRepeatClick, useAction } from "./action";
import { FieldErrorsContext, InvalidFields } from "./fieldErrors";
import { FormValues } from "./formValues";
import { ErrorNotice } from "./Notice";

export interface FormProps {
  /** The words on its button. */
  submit: string;
  onSubmit: (values: FormValues) => Promise<unknown>;
  done?: string;
  onDone?: () => void;
  onCancel?: () => void;
  danger?: boolean;
  disabled?: boolean;
  /** For a form that may be gone by the time that it is refused. */
  toastErrors?: boolean;
  /** For a long form, which Enter in a field would send half-written. Ctrl+Enter still sends it. */
  ignoreEnter?: boolean;
  children?: ReactNode;
}

/** A folded field can neither take the focus nor show what is wrong with it. */
function unfold(field: Element) {
  field.closest("details")?.setAttribute("open", "");
}

/** A form that shows its own progress and refusal, and keeps what was typed. */
export function Form({ submit, onSubmit, onCancel, danger, disabled, ignoreEnter, children, ...options }: FormProps) {
  const action = useAction(onSubmit, options);
  const blocked = disabled || action.isPending;
  const form = useRef<HTMLFormElement>(null);
  const invalid = action.error instanceof InvalidFields ? action.error.fields : undefined;
  useEffect(() => {
    if (!invalid) return;
    const marked = [...(form.current?.querySelectorAll<HTMLElement>("[aria-invalid]") ?? [])];
    marked.forEach(unfold);
    marked[0]?.focus();
  }, [invalid]);
  function send(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    if (!blocked) action.mutate(new FormValues(event.currentTarget));
  }
  function onKey(event: KeyboardEvent<HTMLFormElement>) {
    if (event.key !== "Enter") return;
    if (event.ctrlKey || event.metaKey) {
      event.preventDefault();
      event.currentTarget.requestSubmit();
    } else if (ignoreEnter && event.target instanceof HTMLInputElement) {
      event.preventDefault();
    }
  }
  return (
    <form
      ref={form}
      className="stack"
      onSubmit={send}
      onKeyDown={onKey}
      onInvalidCapture={({ target }) => unfold(target as Element)}
    >
      <FieldErrorsContext value={invalid}>{children}</FieldErrorsContext>
      <ErrorNotice error={action.error} />
      <div className="row form-buttons">
        <button
          className={danger ? "danger" : "primary"}
          disabled={blocked}
          onClick={(click) => isRepeatClick(click) && click.preventDefault()}
        >
          {submit}
        </button>
        {onCancel && (
          <button type="button" onClick={onCancel}>
            Back
          </button>
        )}
      </div>
    </form>
  );
}
