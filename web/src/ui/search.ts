import { useSearchParams } from "wouter";

const pageSize = 50;

/** A page of a connection, as its arguments. */
export interface Window {
  first?: number;
  after?: string;
  last?: number;
  before?: string;
}

/** The filters and the page, which live in the address. */
export interface Search {
  text: (name: string) => string | undefined;
  /** A filter as the API's list of values. One that is not among them narrows nothing. */
  oneOf: <Value extends string>(name: string, values: readonly Value[]) => Value[] | undefined;
  /** Sets parameters, and leaves the page, which was one of another list. */
  set: (changes: Record<string, string>) => void;
  clear: () => void;
  filtered: boolean;
  /** The page in the address, else the list's oldest or newest. */
  window: (from: "oldest" | "newest", size?: number) => Window;
}

export function useSearch(): Search {
  const [params, setParams] = useSearchParams();
  const text = (name: string) => params.get(name) || undefined;
  return {
    text,
    oneOf(name, values) {
      const chosen = values.filter((value) => value === text(name));
      return chosen.length > 0 ? chosen : undefined;
    },
    set(changes) {
      const all = { ...Object.fromEntries(params), after: "", before: "", ...changes };
      setParams(Object.entries(all).filter(([, value]) => value));
    },
    clear: () => setParams({}),
    filtered: params.size > 0,
    window(from, size = pageSize) {
      const [after, before] = [text("after"), text("before")];
      return after || (!before && from === "oldest") ? { first: size, after } : { last: size, before };
    },
  };
}
