import { useState } from "react";
import { Checkbox, TextField } from "./fields";
import { splitNames } from "./formValues";
import { Notice } from "./Notice";

interface Props {
  name: string;
  label: string;
  hint: string;
  defaultValue?: string;
  /** Says what is wrong with names that lead to nothing, if any do. */
  doubt: (names: string[]) => string | undefined;
}

/** Names of things that may be made later. The form is sent with a new one that is doubted only once it is confirmed. */
export function NamesField({ defaultValue = "", doubt, ...field }: Props) {
  const [typed, setTyped] = useState(defaultValue);
  const [first] = useState(splitNames(defaultValue));
  const doubted = doubt(splitNames(typed).filter((name) => !first.includes(name)));
  return (
    <>
      <TextField {...field} value={typed} onChange={(event) => setTyped(event.target.value)} />
      {doubted && (
        <Notice tone="warn">
          <p>{doubted}</p>
          <Checkbox key={doubted} label="It is spelt right, and will be added later" required />
        </Notice>
      )}
    </>
  );
}
