import { parseExactly } from "../api/json";
import { InvalidFields } from "./fieldErrors";

/** Reads names with commas or spaces between them. */
export const splitNames = (text: string): string[] => text.split(/[\s,]+/).filter(Boolean);

/** What a form holds, read by the names of its fields. */
export class FormValues {
  readonly #data: FormData;

  constructor(form: HTMLFormElement) {
    this.#data = new FormData(form);
  }

  /** The values of every field of this name, untrimmed. */
  all(name: string): string[] {
    return this.#data.getAll(name).filter((value) => typeof value === "string");
  }

  /** A field as it was typed, for text whose white space matters. */
  verbatim(name: string): string {
    return this.all(name)[0] ?? "";
  }

  text(name: string): string {
    return this.verbatim(name).trim();
  }

  optional(name: string): string | null {
    return this.text(name) || null;
  }

  number(name: string): number | null {
    return this.text(name) ? Number(this.text(name)) : null;
  }

  list(name: string): string[] {
    return splitNames(this.text(name));
  }

  /** The version that the form's OpenedAt holds. */
  get expectedVersion(): number {
    return Number(this.text("version"));
  }

  checked(name: string): boolean {
    return this.#data.has(name);
  }

  oneOf<Value extends string>(name: string, values: readonly Value[]): Value | null {
    return values.find((value) => value === this.text(name)) ?? null;
  }

  json(name: string, label: string): unknown {
    try {
      return parseExactly(this.text(name) || "null");
    } catch (cause) {
      const message = `${label} is not valid JSON: ${(cause as Error).message}`;
      throw new InvalidFields(message, new Map([[name, "This is not valid JSON."]]));
    }
  }
}
