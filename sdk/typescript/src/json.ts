/** No server takes deeper JSON. A cycle ends here too. */
const maxDepth = 100;

/**
 * Copies an object that JSON can express, so that later changes to the original reach neither the gate nor the function.
 * A date is kept, and is sent as its ISO text. A property that is undefined is left out.
 * Whatever else JSON would change or drop is refused with a TypeError.
 */
export function snapshot<T>(name: string, value: T): T {
  if (!isPlainObject(value)) throw new TypeError(`${name} must be a plain object, not ${describe(value)}`);
  return copy(value, [name]) as T;
}

function copy(value: unknown, path: string[]): unknown {
  if (value === null || typeof value === "boolean") return value;
  if (typeof value === "string" && value.isWellFormed()) return value;
  if (typeof value === "number" && Number.isFinite(value)) return value || 0; // JSON has no -0.
  if (value instanceof Date && Number.isFinite(value.getTime())) return new Date(value.getTime());
  if (path.length > maxDepth) {
    throw new TypeError(`${path.slice(0, 2).join(".")} contains itself, or nests more than ${maxDepth} deep`);
  }
  if (Array.isArray(value)) return Array.from(value, (item, index) => copy(item, [...path, String(index)]));
  if (isPlainObject(value)) {
    const defined = Object.entries(value).filter(([, item]) => item !== undefined);
    return Object.fromEntries(defined.map(([key, item]) => [key, copy(item, [...path, key])]));
  }
  throw new TypeError(
    `${path.join(".")} is ${describe(value)}, which JSON cannot express; pass it as text or a plain object`,
  );
}

function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  // A test runner's sandbox has an Object.prototype of its own.
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

function describe(value: unknown): string {
  if (value === null || value === undefined || typeof value === "number") return String(value);
  if (typeof value === "string" && !value.isWellFormed()) return "broken Unicode";
  if (value instanceof Date) return Number.isFinite(value.getTime()) ? "a date" : "an invalid date";
  return typeof value === "object" ? `an instance of ${value.constructor.name}` : `a ${typeof value}`;
}
