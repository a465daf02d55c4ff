import { useId, useState, type KeyboardEvent } from "react";
import { createPortal } from "react-dom";
import { Link, useLocation } from "wouter";
import { useData } from "../api/cache";
import { SearchDocument } from "../api/generated/graphql";
import type { Destination } from "../app/Shortcuts";
import { Status } from "../ui/Badge";
import { Dialog } from "../ui/Dialog";
import { stopWriting } from "../ui/keys";
import { usePaused } from "../ui/paused";
import { Time } from "../ui/Time";
import { sentence } from "../ui/words";
import { groupsOf } from "./results";

const pauseMs = 150;
const fewResults = 5;
const manyResults = 50;

export function SearchDialog({ screens, onClose }: { screens: Destination[]; onClose: () => void }) {
  const listId = useId();
  const [, navigate] = useLocation();
  const [typed, setTyped] = useState("");
  const [last, setLast] = useState(fewResults);
  const [at, setAt] = useState(0);
  const text = typed.trim();
  const search = usePaused(text, pauseMs);
  const query = useData(SearchDocument, { search, last }, { enabled: search !== "", meta: { live: false }, gcTime: 0 });

  // Enter must never open what an earlier text found.
  const current = search === text;
  const groups = groupsOf(text, screens, current ? query.data : undefined);
  const results = groups.flatMap((group) => group.results);
  const chosen = results[at];
  const idOf = (href: string) => `${listId}${href}`;

  function leave() {
    stopWriting();
    onClose();
  }
  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && results.length > 0) {
      event.preventDefault();
      const next = (at + step + results.length) % results.length;
      setAt(next);
      document.getElementById(idOf(results[next]?.href ?? ""))?.scrollIntoView({ block: "nearest" });
    } else if (event.key === "Enter" && chosen) {
      event.preventDefault();
      leave();
      navigate(chosen.href);
    }
  }
  function notice(): string | undefined {
    if (text === "") return undefined;
    if (current && query.error) return sentence(query.error.message);
    if (!current || query.isPending) return "Searching…";
    if (results.length === 0) return "Nothing has all of those words.";
    if (last === manyResults && groups.some(({ hasOlder }) => hasOlder)) return "Add a word to find older work.";
    return undefined;
  }

  // The sidebar, where the button is, is hidden on a narrow screen.
  return createPortal(
    <Dialog title="Search" onClose={onClose}>
      <div className="stack search">
        <input
          role="combobox"
          aria-label="Search"
          aria-expanded={results.length > 0}
          aria-controls={listId}
          aria-activedescendant={chosen && idOf(chosen.href)}
          autoComplete="off"
          placeholder="Words, a ticket's key or an ID"
          value={typed}
          onChange={(event) => {
            setTyped(event.target.value);
            setLast(fewResults);
            setAt(0);
          }}
          onKeyDown={onKeyDown}
        />
        <div id={listId} role="listbox" aria-label="Results" hidden={results.length === 0}>
          {groups.map(({ title, results }) => (
            <div key={title} role="group" aria-label={title}>
              <small aria-hidden>{title}</small>
              {results.map(({ text, href, work }) => (
                <Link
                  key={href}
                  id={idOf(href)}
                  role="option"
                  aria-selected={href === chosen?.href}
                  href={href}
                  onClick={leave}
                >
                  <span className="clip">{text}</span>
                  {work && (
                    <>
                      <small>
                        {work.factory.name} · <Time at={work.createdAt} />
                      </small>
                      <Status of={work.status} />
                    </>
                  )}
                </Link>
              ))}
            </div>
          ))}
        </div>
        <p role="status" className="muted">
          {notice()}
        </p>
        {last === fewResults && groups.some(({ hasOlder }) => hasOlder) && (
          <button onClick={() => setLast(manyResults)}>Show older results</button>
        )}
      </div>
    </Dialog>,
    document.body,
  );
}
