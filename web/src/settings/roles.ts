import { tokenRoles } from "../api/enums";
import type { TokenRole } from "../api/generated/graphql";
import { words } from "../ui/words";

/** The roles that a person can have. Each may do all that those before it may. */
export const personalRoles: readonly TokenRole[] = ["VIEWER", "INTAKE", "OPERATOR", "OWNER"];

const hints: Record<TokenRole, string> = {
  VIEWER: "reads and subscribes",
  INTAKE: "reads, orders work and sends signals",
  OPERATOR: "orders work, decides, recovers and reads",
  OWNER: "may do everything",
  WORKER: "claims and starts runs",
  SERVICE: "sends the receipts of the service that it is named for",
};

export const describeRole = (role: TokenRole) => `${words(role)}: ${hints[role]}`;

/** The roles of the tokens that someone may make. */
export function rolesWithin(role: TokenRole | null): readonly TokenRole[] {
  return role === "OWNER" ? tokenRoles : personalRoles.slice(0, personalRoles.indexOf(role ?? "VIEWER") + 1);
}
