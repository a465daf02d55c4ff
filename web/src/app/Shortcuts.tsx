import { Keyboard } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { Dialog } from "../ui/Dialog";
import { useShortcuts } from "../ui/keys";

export interface Destination {
  label: string;
  href: string;
  /** The key that goes there after "g". */
  key?: string;
}

const inInbox = [
  { keys: ["j", "k"], label: "Next and previous entry" },
  { keys: ["1–9"], label: "Pick a choice" },
  { keys: ["Ctrl", "Enter"], label: "Confirm it" },
  { keys: ["Esc"], label: "Stop writing, so that keys are shortcuts again" },
];

/** Goes to a destination on its keys, and lists every shortcut on "?". */
export function Shortcuts({ destinations }: { destinations: Destination[] }) {
  const [open, setOpen] = useState(false);
  const [, navigate] = useLocation();
  useShortcuts({
    ...Object.fromEntries(destinations.flatMap(({ key, href }) => (key ? [[`g ${key}`, () => navigate(href)]] : []))),
    "?": () => setOpen(true),
  });
  const goTo = destinations.flatMap(({ key, label }) => (key ? { keys: ["g", key], label: `Go to ${label}` } : []));
  return (
    <>
      <button className="icon" aria-label="Keyboard shortcuts" title="Keyboard shortcuts" onClick={() => setOpen(true)}>
        <Keyboard />
      </button>
      {open && (
        <Dialog title="Keyboard shortcuts" onClose={() => setOpen(false)}>
          <dl className="shortcuts">
            {[{ keys: ["Ctrl", "K"], label: "Search" }, ...inInbox, ...goTo].map(({ keys, label }) => (
              <div key={label}>
                <dt>{label}</dt>
                <dd>
                  {keys.map((key) => (
                    <kbd key={key}>{key}</kbd>
                  ))}
                </dd>
              </div>
            ))}
          </dl>
        </Dialog>
      )}
    </>
  );
}
