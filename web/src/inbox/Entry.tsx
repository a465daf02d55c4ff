import { Layers } from "lucide-react";
import { useEffect, useRef, type ReactNode } from "react";
import { Link } from "wouter";
import type { EntryLineFragment } from "../api/generated/graphql";
import { Badge } from "../ui/Badge";
import { reveal } from "../text/reveal";
import { keepHeight } from "../ui/steady";
import { Time } from "../ui/Time";
import { headlineOf } from "./headline";

interface Props {
  entry: EntryLineFragment;
  settled: boolean;
  open: boolean;
  onToggle: () => void;
  children: ReactNode;
}

/** One line of the inbox, which opens in place. */
export function Entry({ entry, settled, open, onToggle, children }: Props) {
  const line = useRef<HTMLButtonElement>(null);
  const { label, tone, title, why } = headlineOf(entry);
  const grouped = !settled && entry.groupSize > 1;
  // A row that has only left the list keeps this line, and so its height.
  const held = !entry.settledAt && entry.kind === "PAUSED_RUN" && entry.run?.heldGist;
  useEffect(() => {
    if (open) line.current?.scrollIntoView({ block: "nearest" });
  }, [open]);
  return (
    <li className="entry" data-open={open} data-grouped={grouped}>
      <h2>
        <button ref={line} aria-expanded={open} onClick={onToggle}>
          {settled ? <Badge tone="good">Settled</Badge> : <Badge tone={tone}>{label}</Badge>}
          <span className="entry-title">
            <strong className="clip">{title}</strong>
            <small className="clip">
              {open
                ? [
                    entry.factory.name,
                    entry.card && `${entry.card.workflow}/${entry.card.station}`,
                    entry.workOrder?.goal,
                  ]
                    .filter(Boolean)
                    .join(" · ")
                : why}
            </small>
            {held && !open && <code className="text clamp entry-held">{reveal(held)}</code>}
          </span>
          <small>
            <Time at={entry.createdAt} />
          </small>
        </button>
      </h2>
      {grouped && (
        <Link className="entry-group" href={`/?group=${entry.groupKey ?? ""}`} title="Review and settle them together">
          <Layers /> {entry.groupSize.toLocaleString()} alike
        </Link>
      )}
      {open && <div ref={keepHeight}>{children}</div>}
    </li>
  );
}
