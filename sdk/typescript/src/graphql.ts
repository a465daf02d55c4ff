import { AndonError } from "./errors.js";

/**
 * The text of a GraphQL operation, with the types of its result and variables. Those in `andon/operations` fit,
 * as do those that GraphQL Code Generator writes with `documentMode: string`. A plain string has no types.
 */
// eslint-disable-next-line @typescript-eslint/no-wrapper-object-types -- The generator's documents extend String.
export type Operation<Result = unknown, Variables = Record<string, unknown>> = String & {
  __apiType?: (variables: Variables) => Result;
};

/** The reply to an operation, or one event of a subscription. */
export interface Reply<Result> {
  data?: Result | null;
  errors?: { message: string; extensions?: { code?: string } }[];
}

export function textOf(operation: unknown): string {
  if (typeof operation === "string" || operation instanceof String) return operation.toString();
  throw new TypeError('an operation must be text; generate it with "documentMode": "string", or print it');
}

export function firstError({ errors }: Reply<unknown>): AndonError | undefined {
  const first = errors?.[0];
  return first && new AndonError(first.message, first.extensions?.code, first.extensions);
}

export function dataOf<Result>(reply: Reply<Result>): Result {
  const error = firstError(reply);
  if (error || !reply.data)
    throw error ?? new AndonError("the reply has neither data nor errors; is this an Andon server?");
  return reply.data;
}
