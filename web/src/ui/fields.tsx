import { use, useId, useState, type ComponentProps, type ReactNode } from "react";
import { FieldErrorsContext } from "./fieldErrors";
import { Notice } from "./Notice";

interface Labelled {
  label: string;
  hint?: ReactNode;
}

interface FieldProps extends Labelled {
  name?: string;
  children: (control: { id: string; "aria-describedby"?: string; "aria-invalid"?: true }) => ReactNode;
}

function Field({ name = "", label, hint, children }: FieldProps) {
  const id = useId();
  const error = use(FieldErrorsContext)?.get(name);
  const note = error ?? hint;
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-describedby": note ? `${id}note` : undefined, "aria-invalid": error ? true : undefined })}
      {note && <small id={`${id}note`}>{note}</small>}
    </div>
  );
}

export function TextField({ label, hint, ...input }: Labelled & ComponentProps<"input">) {
  return (
    <Field name={input.name} label={label} hint={hint}>
      {(control) => <input autoComplete="off" {...input} {...control} />}
    </Field>
  );
}

export function TextArea({ label, hint, ...textarea }: Labelled & ComponentProps<"textarea">) {
  return (
    <Field name={textarea.name} label={label} hint={hint}>
      {(control) => <textarea rows={2} {...textarea} {...control} />}
    </Field>
  );
}

export interface Options<Value extends string> {
  options: readonly Value[];
  /** The words for an option, if they are not the option itself. */
  describe?: (option: Value) => string;
  /** The words for choosing none. Without them one must be chosen. */
  none?: string;
}

interface SelectProps extends Labelled, Omit<ComponentProps<"select">, "value" | "defaultValue"> {
  value?: string;
  defaultValue?: string;
}

/** A select that keeps its value where that is not among its options. A browser would take the first in its place. */
export function SelectField<Value extends string>({
  label,
  hint,
  options,
  describe,
  none,
  defaultValue = none ? "" : options[0],
  ...select
}: SelectProps & Options<Value>) {
  const [chosen, setChosen] = useState(defaultValue ?? "");
  const value = select.value ?? chosen;
  const offered = value === "" ? Boolean(none) : options.some((option) => option === value);
  return (
    <Field name={select.name} label={label} hint={hint}>
      {(control) => (
        <select onChange={(event) => setChosen(event.target.value)} {...select} {...control} value={value}>
          {!offered && <option value={value}>{value ? `${value} (not found)` : "None"}</option>}
          {none && <option value="">{none}</option>}
          {options.map((option) => (
            <option key={option} value={option}>
              {describe?.(option) ?? option}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

export function Checkbox({ label, ...input }: { label: string } & ComponentProps<"input">) {
  return (
    <label className="checkbox">
      <input type="checkbox" {...input} /> {label}
    </label>
  );
}

/**
 * Holds the version at which a form opened, so that saving it cannot undo a later change unawares.
 * Its children show what that change left.
 */
export function OpenedAt({ version, children }: { version: number; children?: ReactNode }) {
  const [openedAt, setOpenedAt] = useState(version);
  return (
    <>
      <input type="hidden" name="version" value={openedAt} />
      {openedAt !== version && (
        <Notice tone="warn">
          {children ? (
            <>
              <p>Someone changed this while you were editing, and saving would replace their change. It now is:</p>
              {children}
            </>
          ) : (
            <p>Version {version} was made while this was open. Going on may undo some of it.</p>
          )}
          <button type="button" onClick={() => setOpenedAt(version)}>
            Keep my changes anyway
          </button>
        </Notice>
      )}
    </>
  );
}
