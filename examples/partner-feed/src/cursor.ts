import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";

const file = process.env.CURSOR_FILE ?? "cursor";

/** Returns the place of the last event that was handled, unless this is the first start. */
export function loadCursor(): string | undefined {
  return existsSync(file) ? readFileSync(file, "utf8").trim() : undefined;
}

/** Renames the file into place, so that a crash never leaves half a cursor. */
export function saveCursor(cursor: string): string {
  writeFileSync(`${file}.next`, cursor);
  renameSync(`${file}.next`, file);
  return cursor;
}
