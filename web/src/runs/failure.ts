const outputHeading = "\n\nFrom the output:\n";

/** Divides a failure's message into its summary and the output below that. */
export function partsOf(message: string): { summary: string; output: string } {
  const [summary = "", ...output] = message.split(outputHeading);
  return { summary, output: output.join(outputHeading) };
}
