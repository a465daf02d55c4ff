import { CircleAlert, CircleCheck } from "lucide-react";
import { useEffect, useState } from "react";
import { sentence } from "./words";

interface Toast {
  text: string;
  failed: boolean;
}

const toasts = new EventTarget();

/** Says briefly what came of something that the user did. */
export function toast(text: string, failed = false): void {
  toasts.dispatchEvent(new CustomEvent<Toast>("toast", { detail: { text, failed } }));
}

export function Toasts() {
  const [shown, setShown] = useState<Toast>();
  useEffect(() => {
    const show = (event: Event) => setShown((event as CustomEvent<Toast>).detail);
    toasts.addEventListener("toast", show);
    return () => toasts.removeEventListener("toast", show);
  }, []);
  useEffect(() => {
    const timer = setTimeout(() => setShown(undefined), shown?.failed ? 12_000 : 4_000);
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div role="status" className="toasts">
      {shown && (
        <p data-tone={shown.failed ? "bad" : "good"}>
          {shown.failed ? <CircleAlert /> : <CircleCheck />} {sentence(shown.text)}
        </p>
      )}
    </div>
  );
}
