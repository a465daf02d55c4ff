import { createContext, use } from "react";
import type { Ability, SessionQuery } from "../api/generated/graphql";

export type Caller = SessionQuery["me"];

export const CallerContext = createContext<Caller>({
  tokenId: "",
  name: "",
  role: null,
  factories: null,
  abilities: [],
});

/** Reports whether the caller may use a control. The server checks again. */
export function useCan(ability: Ability): boolean {
  return use(CallerContext).abilities.includes(ability);
}
