import { useParams } from "wouter";

/** The addresses of one factory's screens. */
export function pathsOf(factory: string) {
  const home = `/factories/${encodeURIComponent(factory)}`;
  return {
    home,
    orders: `${home}/orders`,
    newOrder: `${home}/orders/new`,
    runs: `${home}/runs`,
    activity: `${home}/activity`,
    grants: `${home}/grants`,
    supervision: `${home}/supervision`,
    decisions: `${home}/supervision/decisions`,
    alerts: `${home}/supervision/alerts`,
    outcomes: `${home}/supervision/outcomes`,
    agents: `${home}/agents`,
    test: `${home}/test`,
    settings: `${home}/settings`,
    versions: `${home}/settings/versions`,
    card: (id: string) => `${home}/cards/${id}`,
    order: (id: string) => `${home}/orders/${id}`,
    run: (id: string) => `${home}/runs/${id}`,
    decision: (id: string) => `${home}/supervision/decisions/${id}`,
  };
}

export type Paths = ReturnType<typeof pathsOf>;

/** The factory and the object that the address names. */
export function usePlace(): { factory: string; id: string; paths: Paths } {
  const { factory = "", id = "" } = useParams<{ factory?: string; id?: string }>();
  return { factory, id, paths: pathsOf(factory) };
}
