import { createContext, use } from "react";
import type { Ability, SessionQuery } from "../api/generated/graphql";

export type Caller = SessionQuery["me"];

export const CallerContext = createContext<Caller>({
  tokenId: "",
  name: "",
  userId: null,
  role: null,
  factories: null,
  abilities: [],
});

/** Reports whether the caller has one of the abilities that a control needs. The server checks again. */
export function useCan(...anyOf: Ability[]): boolean {
  return use(CallerContext).abilities.some((ability) => anyOf.includes(ability));
}
