import { ActivityDocument, type ActivityLineFragment, type PermitFilter } from "../api/generated/graphql";
import { request } from "../api/request";
import { download } from "../ui/download";
import { toCsv } from "./csv";
import { outcomeOf } from "./outcome";

const maxRows = 50_000;
const pageSize = 500;

const columns: Record<string, (permit: ActivityLineFragment) => string | null | undefined> = {
  Issued: (permit) => permit.createdAt,
  Used: (permit) => permit.claimedAt,
  Action: (permit) => permit.proposal.action,
  Arguments: (permit) => JSON.stringify(permit.proposal.arguments),
  Effect: (permit) => permit.effect,
  Outcome: (permit) => outcomeOf(permit).text,
  "Approved by": (permit) => permit.approvedBy,
  Grant: (permit) => permit.grantId,
  Task: (permit) => permit.run.task,
  Run: (permit) => permit.run.id,
  Permit: (permit) => permit.id,
};

/** Saves every permit that matches, oldest first, or none: a part could pass for the whole. */
export async function exportActivity(factory: string, filter: PermitFilter): Promise<void> {
  const rows = [Object.keys(columns)];
  let after: string | undefined;
  do {
    const { nodes, pageInfo } = (await request(ActivityDocument, { filter, first: pageSize, after })).permits;
    rows.push(...nodes.map((permit) => Object.values(columns).map((read) => read(permit) ?? "")));
    if (rows.length - 1 > maxRows) {
      throw new Error(`An export holds at most ${maxRows.toLocaleString()} actions. Choose fewer days, or one action.`);
    }
    after = pageInfo.hasNextPage ? (pageInfo.endCursor ?? undefined) : undefined;
  } while (after);
  download(`${factory}-activity.csv`, toCsv(rows));
}
