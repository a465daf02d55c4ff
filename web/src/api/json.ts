declare global {
  interface JSON {
    rawJSON?: (text: string) => unknown;
  }
}

/** Parses JSON so that an integer too large for a double is written back as it was read. */
export function parseExactly(text: string): unknown {
  return JSON.parse(text, (_key, value: unknown, context?: { source?: string }) => {
    const rounded = Number.isInteger(value) && !Number.isSafeInteger(value);
    return rounded && context?.source && JSON.rawJSON ? JSON.rawJSON(context.source) : value;
  });
}

export function formatJson(value: unknown): string {
  return JSON.stringify(value ?? null, null, 2);
}
