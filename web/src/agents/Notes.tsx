import { MemorySetDocument, type MemoryFragment } from "../api/generated/graphql";
import { request } from "../api/request";
import { useCan } from "../app/caller";
import { toastVersion } from "../settings/versionToast";
import { Code } from "../ui/Code";
import { FormDialog } from "../ui/Dialog";
import { OpenedAt, TextArea } from "../ui/fields";
import type { FormValues } from "../ui/formValues";

export function Notes({ factory, notes }: { factory: string; notes: MemoryFragment[] }) {
  const canEdit = useCan("ADMINISTER");
  async function save(name: string, values: FormValues) {
    const input = { factory, name, expectedVersion: values.expectedVersion, text: values.verbatim("text") };
    const { memorySet } = await request(MemorySetDocument, { input });
    toastVersion("Saved", input.expectedVersion, memorySet.memory.version);
  }
  if (notes.length === 0)
    return <p className="muted">No agent or station names a note yet. Name one in an agent, and write it here.</p>;
  return (
    <ul className="rows">
      {notes.map(({ name, version, text }) => (
        <li key={name}>
          <div>
            <strong>{name}</strong> <small>{version > 0 ? `Version ${version}` : "Not set yet"}</small>
            <p className="text muted">{text}</p>
          </div>
          {canEdit && (
            <FormDialog
              opener="Edit"
              openerLabel={`Edit the note ${name}`}
              title={`The note ${name}`}
              submit="Save"
              onSubmit={(values) => save(name, values)}
            >
              <OpenedAt version={version}>
                <Code>{text}</Code>
              </OpenedAt>
              <TextArea
                name="text"
                label="Text"
                rows={10}
                defaultValue={text}
                hint="Saving supersedes the running cards whose station reads this note."
              />
            </FormDialog>
          )}
        </li>
      ))}
    </ul>
  );
}
