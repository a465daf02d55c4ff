const outputHeading = "\n\nFrom the output:\n";

/** Divides a failure's message into its summary and the output below that. */
export function partsOf(message: string): { summary: string; output: string } {
  const [summary = "", ...output] = message.split(outputHeading);
  return { summary, output: output.join(outputHeading) };
}

/** An entry's line ends with the start of its failure, and this puts all of that in its place. */
export function withWholeCause(line: string, failure: { code: string; message: string } | null | undefined): string {
  if (!failure || !line.endsWith("…")) return line;
  const at = line.indexOf(`${failure.code}: `);
  return at < 0 ? line : `${line.slice(0, at)}${failure.code}: ${partsOf(failure.message).summary}`;
}
