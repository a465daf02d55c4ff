import { createContext } from "react";

/** What is wrong with some of a form's fields, by their names. */
export type FieldErrors = ReadonlyMap<string, string>;

/** A refusal whose form marks the fields that are at fault, and goes to the first. */
export class InvalidFields extends Error {
  constructor(
    message: string,
    readonly fields: FieldErrors,
  ) {
    super(message);
  }
}

export const FieldErrorsContext = createContext<FieldErrors | undefined>(undefined);
