// Prints what the second of two SDL files breaks of the first, one change on each line.
import { readFileSync } from "node:fs";
import { buildSchema, findBreakingChanges } from "graphql";

/** @param {number} argument */
const schema = (argument) => buildSchema(readFileSync(process.argv[argument] ?? "", "utf8"));

for (const change of findBreakingChanges(schema(2), schema(3))) {
  console.log(change.description);
}
