import type { EntryLineFragment } from "../api/generated/graphql";

/** Whether the server leaves an entry out of a list because an older one stands for its group there. */
export function isFolded({ id, groupKey }: EntryLineFragment, listed: EntryLineFragment[]): boolean {
  const alike = listed.filter((other) => groupKey !== null && other.groupKey === groupKey);
  return alike.some((other) => other.id < id && other.groupSize > alike.length);
}
