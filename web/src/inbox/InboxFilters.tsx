import type { ReactNode } from "react";
import { inboxKinds } from "../api/enums";
import type { InboxFilter } from "../api/generated/graphql";
import { useFactoryNames } from "../app/navigation";
import { Filter } from "../ui/filters";
import type { Search } from "../ui/search";
import { badgesOf } from "./headline";

export function inboxFilterOf(search: Search): InboxFilter {
  return { factory: search.text("factory"), kind: search.oneOf("kind", inboxKinds) };
}

export function InboxFilters({ children }: { children?: ReactNode }) {
  const factories = useFactoryNames();
  return (
    <div className="filters">
      {factories && factories.length > 1 && <Filter name="factory" label="Factory" options={factories} />}
      <Filter name="kind" label="Kind" options={inboxKinds} describe={badgesOf} />
      {children}
    </div>
  );
}
