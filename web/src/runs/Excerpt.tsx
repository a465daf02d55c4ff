import { Code } from "../ui/Code";
import { partsOf } from "./failure";

/** The part of a run's output that a failure's message quotes, if it quotes any. */
export function Excerpt({ message }: { message: string }) {
  const { output } = partsOf(message);
  return output ? <Code>{output}</Code> : null;
}
