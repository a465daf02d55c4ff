import { Code } from "../ui/Code";
import { Notice } from "../ui/Notice";

/** A token that has just been made, for the caller or for someone else. */
export function NewSecret({ secret, holder, onHide }: { secret: string; holder?: string; onHide: () => void }) {
  return (
    <Notice tone="good">
      <p>Copy the new token now{holder && `, and give it to ${holder}`}. It cannot be shown again.</p>
      <Code>{secret}</Code>
      <button onClick={onHide}>Hide it</button>
    </Notice>
  );
}
