import type { FormValues } from "../ui/formValues";

/** The start of the input of every change to a definition, from a form that has OpenedAt in it. */
export function editOf(factory: string, values: FormValues): { factory: string; expectedVersion: number } {
  return { factory, expectedVersion: values.expectedVersion };
}
