import { SelectField, TextField, type Options } from "./fields";
import { useSearch } from "./search";

/** A select whose value lives in the address. */
export function Filter<Value extends string>({
  name,
  label,
  none = "All",
  ...options
}: { name: string; label: string } & Options<Value>) {
  const search = useSearch();
  return (
    <SelectField
      label={label}
      none={none}
      value={search.text(name) ?? ""}
      onChange={(event) => search.set({ [name]: event.target.value })}
      {...options}
    />
  );
}

/** A field whose value lives in the address, and is put there on Enter or on leaving it. */
export function TypedFilter({ name, ...field }: { name: string; label: string; type?: string; placeholder?: string }) {
  const search = useSearch();
  const value = search.text(name) ?? "";
  function apply({ currentTarget }: { currentTarget: HTMLInputElement }) {
    if (currentTarget.value.trim() !== value) search.set({ [name]: currentTarget.value.trim() });
  }
  return (
    <TextField
      {...field}
      ref={(input) => {
        if (input && input !== document.activeElement) input.value = value;
      }}
      onChange={field.type === "date" ? apply : undefined}
      onBlur={apply}
      onKeyDown={(event) => {
        if (event.key === "Enter") apply(event);
      }}
    />
  );
}
