import type { Choice } from "./Choices";
import { FormDialog } from "./Dialog";

/** A choice as a button, with a dialog that confirms it. */
export function ChoiceDialog({ choice }: { choice: Choice }) {
  const { label, hint, fields, danger, done, onSubmit } = choice;
  return (
    <FormDialog opener={label} title={label} submit={label} danger={danger} done={done} onSubmit={onSubmit}>
      <p>{hint}.</p>
      {fields}
    </FormDialog>
  );
}
