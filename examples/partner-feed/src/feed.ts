// Prints each of a server's decisions as a line of JSON, and misses none when either side restarts.

import { Andon } from "andon";
import { GetFeedCursor } from "andon/operations";
import { loadCursor, saveCursor } from "./cursor.js";
import { DecisionsDocument } from "./generated.js";

function onDisconnect(): void {
  console.error("no connection; trying again");
}

try {
  const andon = new Andon();
  const after = loadCursor() ?? saveCursor((await andon.query(GetFeedCursor)).feedCursor);
  console.error(`following decisions after ${after}`);
  for await (const { cursor, change, decision } of andon.watch(DecisionsDocument, { after, onDisconnect })) {
    // Your own work goes here. After a crash it may see its last event again.
    console.log(JSON.stringify({ change, ...decision }));
    saveCursor(cursor);
  }
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
