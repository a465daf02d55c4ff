/** A spreadsheet runs a cell that starts with one of these, or with its full-width form, even after blanks. */
const formulaStart = /^[\s\p{C}]*[=+\-@＝＋－＠]/u;

/** Where the list separator is a semicolon or a tab, a spreadsheet ignores our quotes, and a cell can start after one or on a new line. */
const formulaWithin = /([;\t\r\n])(?=[ "]*[=+\-@＝＋－＠])/g;

function cell(text: string): string {
  const inert = text.replace(formulaWithin, "$1'");
  return `"${(formulaStart.test(inert) ? `'${inert}` : inert).replaceAll('"', '""')}"`;
}

/** Writes rows as RFC 4180 has them. The byte order mark has Excel read them as UTF-8. */
export function toCsv(rows: string[][]): string {
  return `\uFEFF${rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("")}`;
}
