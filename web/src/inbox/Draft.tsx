import type { ComponentProps } from "react";
import { TextArea } from "../ui/fields";
import { useStored } from "../ui/stored";

/** A choice's field, whose text is still there when the person comes back to the same stop, decision or permit. */
export function Draft({ about, ...field }: { about: string; name: string } & ComponentProps<typeof TextArea>) {
  const [text, setText] = useStored<string>(`draft ${about} ${field.name}`);
  return <TextArea {...field} value={text ?? ""} onChange={({ target }) => setText(target.value || null)} />;
}
