import { Copy } from "lucide-react";
import { useEffect, useRef } from "react";
import { Code } from "../ui/Code";
import { Notice } from "../ui/Notice";
import { toast } from "../ui/Toasts";

/** A token that has just been made, for the caller or for someone else. */
export function NewSecret({ secret, holder, onHide }: { secret: string; holder?: string; onHide: () => void }) {
  const shown = useRef<HTMLDivElement>(null);
  // The button that made it may be far down a list.
  useEffect(() => {
    shown.current?.scrollIntoView({ block: "center" });
  }, [secret]);
  async function copy() {
    try {
      await navigator.clipboard.writeText(secret);
      toast("Copied");
    } catch {
      // A browser gives no clipboard to a page that came over plain HTTP.
      if (shown.current) getSelection()?.selectAllChildren(shown.current);
      toast("The browser would not copy it. It is selected, so copy it yourself.", true);
    }
  }
  return (
    <Notice tone="good">
      <p>Copy the new token now{holder && `, and give it to ${holder}`}. It cannot be shown again.</p>
      <div ref={shown}>
        <Code>{secret}</Code>
      </div>
      <div className="row">
        <button onClick={() => void copy()}>
          <Copy /> Copy
        </button>
        <button onClick={onHide}>Hide it</button>
      </div>
    </Notice>
  );
}
