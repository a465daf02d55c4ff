import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useRef } from "react";
import { readOnce, useData } from "../api/cache";
import { DiffDocument, FactoryApplyDocument } from "../api/generated/graphql";
import { faultsOf, request } from "../api/request";
import { useCan } from "../app/caller";
import { Editor, type EditorHandle } from "../editor/Editor";
import { yamlLanguage } from "../editor/yaml";
import { Checkbox } from "../ui/fields";
import { Form } from "../ui/Form";
import { ErrorNotice, Notice } from "../ui/Notice";
import { usePaused } from "../ui/paused";
import { count } from "../ui/words";
import { Changes } from "./Changes";
import { useDraft } from "./draft";
import { toastVersion } from "./versionToast";

const checkAfterMs = 350;

interface Props {
  /** A factory that does not exist yet has no name, and version 0. */
  current: { name: string | null; version: number; definition: string };
  onApplied?: (name: string) => void;
}

/** Edits a definition. The server checks it as it is typed, and says what applying it would change. */
export function DefinitionEditor({ current: { name, version, definition }, onApplied }: Props) {
  const canEdit = useCan("ADMINISTER");
  const editor = useRef<EditorHandle>(null);
  const [draft, setDraft] = useDraft(name ?? "");
  const text = draft?.text ?? definition;
  const fromVersion = draft?.fromVersion ?? version;
  const edited = name === null || text !== definition;

  const checked = usePaused(text, checkAfterMs);
  const diff = useQuery({
    // A new version changes what applying the same text would do.
    queryKey: ["diff", name, version, checked],
    queryFn: () => request(DiffDocument, { definition: checked, factory: name }),
    enabled: edited,
    placeholderData: keepPreviousData,
    meta: { live: false },
    gcTime: 0,
  });
  const faults = edited ? faultsOf(diff.error) : undefined;
  const difference = edited && !diff.error ? diff.data?.factoryDiff : undefined;
  // A draft is compared with the factory that it names, so only a new one adds a name.
  const taken = name === null && difference?.changes.every(({ path }) => path !== "name");

  const standing = useData(
    DiffDocument,
    { definition, factory: name },
    { ...readOnce, enabled: edited && name !== null },
  );
  const newWarnings =
    difference?.warnings.filter((warning) => !standing.data?.factoryDiff.warnings.includes(warning)) ?? [];

  // Nothing is applied before the person can have seen what the server says of it.
  const checking = checked !== text || diff.isPending || diff.isPlaceholderData || standing.isLoading;

  async function apply() {
    const { factoryApply } = await request(FactoryApplyDocument, {
      input: { definition: text, factory: name, expectedVersion: fromVersion },
    });
    toastVersion("Applied", fromVersion, factoryApply.factory.version);
    setDraft(null);
    onApplied?.(factoryApply.factory.name);
  }
  return (
    <div className="with-aside wide">
      <Editor
        ref={editor}
        label="Definition"
        language={yamlLanguage}
        text={text}
        faults={faults}
        onChange={canEdit ? (next) => setDraft(next === definition ? null : { text: next, fromVersion }) : undefined}
      />
      <div className="panel stack">
        <h2>
          {name === null ? "A new factory" : edited ? `Draft, from version ${fromVersion}` : `Version ${version}`}
        </h2>
        {!edited && (
          <p className="muted">
            {canEdit
              ? "Edit the file, and its faults and changes appear here. Nothing changes until you apply it."
              : "Only an owner can change it."}
          </p>
        )}
        {edited && fromVersion !== version && (
          <Notice tone="warn">
            <p>Version {version} was made while you were editing. Applying this draft would undo it.</p>
            <button onClick={() => setDraft({ text, fromVersion: version })}>Keep my draft anyway</button>
          </Notice>
        )}
        {faults && (
          <div role="alert" className="stack tight">
            <h3>{count(faults.length, "fault")}</h3>
            {faults.map(({ line, column, message }, i) => (
              <button key={i} className="fault" onClick={() => editor.current?.goToLine(line)}>
                <strong>
                  Line {line}, column {column}
                </strong>
                {message}
              </button>
            ))}
          </div>
        )}
        {edited && !faults && <ErrorNotice error={diff.error} />}
        {taken && (
          <Notice tone="bad">
            <p role="alert">A factory of this name exists already. Give this one another name.</p>
          </Notice>
        )}
        {difference && !taken && <Changes {...difference} />}
        {edited && canEdit && (
          <div className="row bottom">
            <Form
              submit="Apply"
              onSubmit={apply}
              disabled={checking || faults !== undefined || taken || fromVersion !== version}
            >
              {newWarnings.length > 0 && !taken && (
                <Checkbox key={newWarnings.join()} label="I have read the warnings, and want it as it is" required />
              )}
            </Form>
            {draft && <button onClick={() => setDraft(null)}>Discard the draft</button>}
          </div>
        )}
      </div>
    </div>
  );
}
