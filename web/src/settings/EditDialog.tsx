import { useCan } from "../app/caller";
import { FormDialog, type FormDialogProps } from "../ui/Dialog";
import { OpenedAt } from "../ui/fields";
import type { FormValues } from "../ui/formValues";

/** The start of the input of every change to a definition. */
export interface Edit {
  factory: string;
  expectedVersion: number;
}

interface Props extends Partial<Omit<FormDialogProps, "onSubmit">> {
  factory: { name: string; version: number };
  title: string;
  onSubmit: (edit: Edit, values: FormValues) => Promise<unknown>;
}

/** A dialog that makes a new version of a factory's definition. Only those who may do that see it. */
export function EditDialog({ factory, onSubmit, children, ...dialog }: Props) {
  if (!useCan("ADMINISTER")) return null;
  const save = (values: FormValues) =>
    onSubmit({ factory: factory.name, expectedVersion: values.expectedVersion }, values);
  return (
    <FormDialog opener="Edit" submit="Save" done="Saved as a new version" {...dialog} onSubmit={save}>
      <OpenedAt version={factory.version} />
      {children}
    </FormDialog>
  );
}
