import { keepPreviousData } from "@tanstack/react-query";
import { CircleCheck } from "lucide-react";
import { useState } from "react";
import { Link, useLocation, useSearch as useQueryString } from "wouter";
import { useData } from "../api/cache";
import { EntryDocument, InboxDocument, type EntryLineFragment } from "../api/generated/graphql";
import { nodeOf } from "../api/node";
import { useFactoryNames } from "../app/navigation";
import { usePlace } from "../app/paths";
import { pollEveryMs } from "../runs/piece";
import { useShortcuts } from "../ui/keys";
import { useLatest } from "../ui/latest";
import { List } from "../ui/List";
import { Empty, Loaded, Missing } from "../ui/Loaded";
import { Page } from "../ui/Page";
import { useSearch } from "../ui/search";
import { useSteadyRows } from "../ui/steady";
import { Entry } from "./Entry";
import { EntryDetail } from "./EntryDetail";
import { isFolded } from "./folding";
import { GroupScreen } from "./GroupScreen";
import { inboxFilterOf, InboxFilters } from "./InboxFilters";

/**
 * The open entry is the address's. The home page opens the oldest, and stays on it: what is under a
 * person's finger never changes unless they act.
 */
function useOpenEntry(listed: EntryLineFragment[]): [string, (id: string | undefined, orAfter?: string) => void] {
  const { id } = usePlace();
  const [, navigate] = useLocation();
  const query = useQueryString();
  const [oldest, setOldest] = useState<string>();
  const [leaving, setLeaving] = useState<string>();
  if (oldest === undefined && listed[0] && listed[0].id !== leaving) setOldest(id ? "" : listed[0].id);
  /** Without a next entry, it opens the oldest once the entry `orAfter` has left the list. */
  function open(next: string | undefined, orAfter?: string) {
    setOldest(!next && orAfter ? undefined : "");
    setLeaving(orAfter);
    navigate(`${next ? `/inbox/${next}` : "/"}${query && `?${query}`}`, { replace: true });
  }
  return [id || (oldest ?? ""), open];
}

export function InboxScreen() {
  const groupKey = useSearch().text("group");
  return groupKey ? <GroupScreen key={groupKey} groupKey={groupKey} /> : <EntriesScreen />;
}

function EntriesScreen() {
  const search = useSearch();
  const factories = useFactoryNames();
  const filter = { ...inboxFilterOf(search), folded: true };
  const inbox = useData(InboxDocument, { filter, ...search.window("oldest") }, { placeholderData: keepPreviousData });
  const listed = inbox.data?.inbox.nodes ?? [];
  const [openId, open] = useOpenEntry(inbox.isFetchedAfterMount ? listed : []); // A cached oldest may be settled.
  const opened = useData(EntryDocument, { id: openId }, { enabled: openId !== "", refetchInterval: pollEveryMs });
  const entry = opened.data && nodeOf(opened.data);

  // An entry that was settled keeps its place until the person moves on. So does one that a link names from another page, or from within a group.
  const keepsPlace =
    entry &&
    !listed.some(({ id }) => id === openId) &&
    (entry.settledAt !== null || !search.filtered || isFolded(entry, listed));
  const [settledHere, setSettledHere] = useState<string>();
  const query = useQueryString();
  const entries = useSteadyRows(
    keepsPlace ? [...listed, entry].sort((a, b) => (a.id < b.id ? -1 : 1)) : listed,
    inbox.isFetchedAfterMount ? `${openId}?${query}` : "",
  )
    .filter(({ id, gone }) => !gone || id !== settledHere)
    // A row that has left the list because its group grew is not settled.
    .map((row) => ({ ...row, gone: row.gone && !isFolded(row, listed) }));

  const reachable = entries.filter(({ id, gone }) => !gone || id === openId);
  const position = reachable.findIndex(({ id }) => id === openId);
  const [previous, next] = [reachable[position - 1], reachable[position + 1]];
  useShortcuts({ j: () => next && open(next.id), k: () => previous && open(previous.id) });
  const moveOn = useLatest(({ settledId, resumed }: { settledId: string; resumed: string[] }) => {
    if (settledId !== openId) return;
    setSettledHere(settledId);
    // The list has yet to be read again, so it still has the entries that a grant has settled with this one.
    const waits = ({ kind, run }: EntryLineFragment) => kind !== "PAUSED_RUN" || !resumed.includes(run?.id ?? "");
    const following = reachable.slice(position + 1).find(waits) ?? reachable.slice(0, position).findLast(waits);
    // The next of a folded group is listed only when the list has been read again.
    open(following?.id, (reachable[position]?.groupSize ?? 1) > 1 ? settledId : undefined);
  });

  return (
    <Page
      title="Inbox"
      narrow
      actions={
        <InboxFilters>
          <Link href="/inbox/settled">Settled entries</Link>
        </InboxFilters>
      }
    >
      {entry === null && <Missing what="inbox entry" />}
      <List
        query={inbox}
        pick={(data) => ({ ...data.inbox, nodes: entries })}
        from="oldest"
        empty={
          <Empty icon={CircleCheck} title="Nothing waits for you">
            {factories?.length === 0 ? (
              <Link href="/factories">Start with a factory</Link>
            ) : (
              "When work needs a person, it appears here."
            )}
          </Empty>
        }
      >
        {(lines) => (
          <ol className="entries" aria-label="Inbox">
            {lines.map((line) => (
              <Entry
                key={line.id}
                entry={line}
                settled={line.gone || line.settledAt !== null}
                open={line.id === openId}
                onToggle={() => open(line.id === openId ? undefined : line.id)}
              >
                <Loaded query={opened}>
                  {() =>
                    entry && (
                      <EntryDetail entry={entry} onSettled={(resumed) => moveOn({ settledId: entry.id, resumed })} />
                    )
                  }
                </Loaded>
              </Entry>
            ))}
          </ol>
        )}
      </List>
    </Page>
  );
}
