import { formatJson } from "../api/json";
import { reveal } from "../text/reveal";

/** Text that someone else wrote, exactly as it is. A long one scrolls, so the keyboard can reach it. */
export function Code({ children }: { children: string }) {
  return (
    <pre className="code" tabIndex={0}>
      {reveal(children.replaceAll("\r\n", "\n"))}
    </pre>
  );
}

export function Json({ value }: { value: unknown }) {
  return <Code>{formatJson(value)}</Code>;
}
