import type { SearchQuery } from "../api/generated/graphql";
import { pathsOf } from "../app/paths";
import type { Destination } from "../app/Shortcuts";

const kinds = [
  { list: "workOrders", title: "Work orders", path: "order" },
  { list: "cards", title: "Cards", path: "card" },
  { list: "runs", title: "Runs", path: "run" },
  { list: "decisions", title: "Decisions", path: "decision" },
] as const;

export interface Result {
  text: string;
  href: string;
  /** It is missing for a screen. */
  work?: SearchQuery[(typeof kinds)[number]["list"]]["nodes"][number];
}

export interface Group {
  title: string;
  results: Result[];
  hasOlder: boolean;
}

/** The screens whose names have the text, and then the work that was found, the newest first. */
export function groupsOf(text: string, screens: Destination[], found: SearchQuery | undefined): Group[] {
  const named = screens.filter(({ label }) => label.toLowerCase().includes(text.toLowerCase()));
  const groups: Group[] = [
    { title: "Screens", results: named.map(({ label, href }) => ({ text: label, href })), hasOlder: false },
    ...kinds.map(({ list, title, path }) => ({
      title,
      results: (found?.[list].nodes ?? [])
        .map((work) => ({ text: work.text, href: pathsOf(work.factory.name)[path](work.id), work }))
        .toReversed(),
      hasOlder: found?.[list].pageInfo.hasPreviousPage ?? false,
    })),
  ];
  return groups.filter(({ results }) => results.length > 0);
}
