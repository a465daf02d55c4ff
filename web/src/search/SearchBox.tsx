import { Search } from "lucide-react";
import { useEffect, useState } from "react";
import type { Destination } from "../app/Shortcuts";
import { SearchDialog } from "./SearchDialog";

/** Opens the search, on a click or on Ctrl+K. */
export function SearchBox({ screens }: { screens: Destination[] }) {
  const [open, setOpen] = useState(false);
  useEffect(() => {
    function onKey(event: KeyboardEvent) {
      const asked = (event.ctrlKey || event.metaKey) && !event.altKey && !event.shiftKey && event.key === "k";
      // An editor may have taken the key, and following a result would lose what is typed in a dialog.
      if (!asked || event.defaultPrevented || document.querySelector("dialog[open]")) return;
      event.preventDefault();
      setOpen(true);
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  return (
    <>
      <button className="search-box" aria-keyshortcuts="Control+K Meta+K" onClick={() => setOpen(true)}>
        <Search /> Search <kbd aria-hidden>Ctrl K</kbd>
      </button>
      {open && <SearchDialog screens={screens} onClose={() => setOpen(false)} />}
    </>
  );
}
