import type { KeyboardEvent, ReactNode, SubmitEvent } from "react";
import { useAction } from "./action";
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
  children?: ReactNode;
}

/** A form that shows its own progress and refusal, and keeps what was typed. */
export function Form({ submit, onSubmit, onCancel, danger, disabled, children, ...options }: FormProps) {
  const action = useAction(onSubmit, options);
  const blocked = disabled || action.isPending;
  function send(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    if (!blocked) action.mutate(new FormValues(event.currentTarget));
  }
  function sendOnCtrlEnter(event: KeyboardEvent<HTMLFormElement>) {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    event.currentTarget.requestSubmit();
  }
  return (
    <form className="stack" onSubmit={send} onKeyDown={sendOnCtrlEnter}>
      {children}
      <ErrorNotice error={action.error} />
      <div className="row form-buttons">
        <button className={danger ? "danger" : "primary"} disabled={blocked}>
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
