import type { components } from "./generated/rest.js";

/** Why a run stopped, and how it can be recovered. */
export type StopContext = components["schemas"]["StopContext"];

/** The base of the package's errors. By itself, it is a server's refusal. */
export class AndonError extends Error {
  override name = "AndonError";

  constructor(
    message: string,
    /** The server's code, such as `FORBIDDEN`. It is empty if the server gave none. */
    readonly code = "",
    /** A GraphQL error's `extensions`, such as `faults` and `applied`, or a REST problem's body. */
    readonly details: Record<string, unknown> = {},
    options?: { cause: unknown },
  ) {
    super(message, options);
  }
}

/** A request got no answer. It may still have been carried out. */
export class Unreachable extends AndonError {
  override name = "Unreachable";

  constructor(server: string, cause: unknown) {
    // The message of fetch's own error is always "fetch failed".
    const reason = messageOf(cause instanceof Error ? (cause.cause ?? cause) : cause);
    super(`cannot reach ${server}: ${reason}`, "", {}, { cause });
  }
}

/** The action was not carried out, because the policy rejected it or a person answered with a message. */
export class NotPermitted extends AndonError {
  override name = "NotPermitted";

  constructor(
    /** What the model should be told. */
    readonly tell: string,
    code = "",
  ) {
    super(tell, code);
  }
}

/** Nothing more can be done in the run: it has ended, was denied, or belongs to another worker. */
export class Stopped extends NotPermitted {
  override name = "Stopped";

  constructor(
    tell: string,
    readonly status: components["schemas"]["Run"]["status"],
    readonly stop: StopContext | null,
  ) {
    super(tell);
  }
}

/** The run waits for a person, and was opened with `wait: false`. Go on later with `andon.resume(runId)`. */
export class Paused extends AndonError {
  override name = "Paused";

  constructor(
    readonly runId: string,
    readonly stop: StopContext,
  ) {
    super(`${runId} waits for a person (${stop.reasonCode}): ${stop.message}`);
  }
}

/** The function was called, but its receipt was not recorded. Do not call it again. */
export class ReceiptError extends AndonError {
  override name = "ReceiptError";

  constructor(
    readonly permitId: string,
    status: string,
    cause: unknown,
    /** Sends the receipt again. If none arrives, a person is asked what happened. */
    readonly resend: () => Promise<void>,
  ) {
    const message = `the action was started, but its ${status} receipt for ${permitId} was not recorded: ${messageOf(cause)}`;
    super(message, codeOf(cause), {}, { cause });
  }
}

/**
 * Throw this from a gated function when the action definitely did not happen, as when the bank refused it.
 * A time-out or a broken connection is no proof of that.
 */
export class NotDone extends Error {
  override name = "NotDone";
}

/** Throw this from a worker's handler to fail the run with a code of your choice, such as `CHECK_FAILED`. */
export class Failure extends Error {
  override name = "Failure";

  constructor(
    readonly code: string,
    message = "",
  ) {
    super(message);
  }
}

export function codeOf(error: unknown): string {
  return error instanceof AndonError ? error.code : "";
}

/** Describes anything that can be thrown, in text that the server accepts. */
export function messageOf(error: unknown): string {
  try {
    return (error instanceof Error ? error.message || error.name : String(error)).toWellFormed();
  } catch {
    return "an error that has no text";
  }
}

/** Whether the same request might succeed later. It may also have succeeded already. */
export function isTemporary(error: unknown): boolean {
  return error instanceof Unreachable || ["UNAVAILABLE", "INTERNAL", "RATE_LIMITED"].includes(codeOf(error));
}

/** Whether the server refused what a request carried, so that one which carries less may pass. */
export function isBadContent(error: unknown): boolean {
  return ["INVALID_INPUT", "LIMIT_EXCEEDED"].includes(codeOf(error));
}
