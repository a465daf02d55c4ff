import { useCan } from "../app/caller";
import { FormDialog, type FormDialogProps } from "../ui/Dialog";
import { OpenedAt } from "../ui/fields";
import type { FormValues } from "../ui/formValues";
import { toastVersion } from "./versionToast";

/** The start of the input of every change to a definition. */
export interface Edit {
  factory: string;
  expectedVersion: number;
}

interface Props extends Partial<Omit<FormDialogProps, "onSubmit">> {
  factory: { name: string; version: number };
  title: string;
  onSubmit: (edit: Edit, values: FormValues) => Promise<Record<string, { factory: { version: number } }>>;
}

/** A dialog that makes a new version of a factory's definition. Only those who may do that see it. */
export function EditDialog({ factory, onSubmit, done = "Saved", children, ...dialog }: Props) {
  if (!useCan("ADMINISTER")) return null;
  async function save(values: FormValues) {
    const { expectedVersion } = values;
    const [payload] = Object.values(await onSubmit({ factory: factory.name, expectedVersion }, values));
    if (payload) toastVersion(done, expectedVersion, payload.factory.version);
  }
  return (
    <FormDialog opener="Edit" submit="Save" {...dialog} onSubmit={save}>
      <OpenedAt version={factory.version} />
      {children}
    </FormDialog>
  );
}
