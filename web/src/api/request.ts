import type { TypedDocumentString } from "./generated/graphql";
import { parseExactly } from "./json";

/** A mistake at one place in a file. */
export interface Fault {
  line: number;
  column: number;
  path: string;
  message: string;
}

export interface GraphQLRefusal {
  message: string;
  extensions?: { code?: string; faults?: Fault[]; document?: string };
}

interface Reply<Data> {
  data?: Data;
  errors?: GraphQLRefusal[];
}

/** The server's refusal, or the lack of an answer. */
export class ApiError extends Error {
  readonly code: string;
  readonly faults: Fault[];
  /** Which file the faults are in, where an operation takes several. */
  readonly document?: string;

  constructor({ message, extensions }: GraphQLRefusal) {
    super(message);
    this.code = extensions?.code ?? "INTERNAL";
    this.faults = extensions?.faults ?? [];
    this.document = extensions?.document;
  }
}

export function hasCode(error: unknown, code: string): boolean {
  return error instanceof ApiError && error.code === code;
}

export function unanswered(): ApiError {
  return new ApiError({
    message: "The server did not answer. If you were changing something, check whether it took effect.",
    extensions: { code: "UNAVAILABLE" },
  });
}

/** Sends any operation, and returns the reply as it came. */
export async function post<Data>(
  query: string,
  variables: unknown,
  signal?: AbortSignal,
  operationName?: string,
): Promise<Reply<Data>> {
  try {
    const response = await fetch("/graphql", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ query, variables, operationName }),
      signal,
    });
    return parseExactly(await response.text()) as Reply<Data>;
  } catch {
    throw unanswered();
  }
}

/** Returns the variables of a page a quarter of the size, or nothing if they are not of a page that can shrink. */
function withSmallerPage<Variables>(variables: Variables): Variables | undefined {
  const page = (variables ?? {}) as { first?: number | null; last?: number | null };
  const end = page.first ? "first" : "last";
  const size = page[end] ?? 0;
  return size > 1 ? { ...variables, [end]: Math.ceil(size / 4) } : undefined;
}

/**
 * Sends one of the dashboard's operations. A refusal is thrown as an ApiError.
 * A page that is too large for the server to send is asked for again, smaller.
 */
export async function request<Data, Variables>(
  document: TypedDocumentString<Data, Variables>,
  variables: NoInfer<Variables>,
  signal?: AbortSignal,
): Promise<Data> {
  const { data, errors } = await post<Data>(document.toString(), variables, signal);
  if (errors?.[0]) {
    const refusal = new ApiError(errors[0]);
    const fewer = hasCode(refusal, "LIMIT_EXCEEDED") && withSmallerPage(variables);
    if (!fewer) throw refusal;
    return request(document, fewer, signal);
  }
  if (!data) throw unanswered();
  return data;
}

/** Returns the faults behind a refusal of a file, if that is what the error is. */
export function faultsOf(error: unknown): Fault[] | undefined {
  return error instanceof ApiError && error.faults.length > 0 ? error.faults : undefined;
}
