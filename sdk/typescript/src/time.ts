import { isTemporary } from "./errors.js";

const firstDelayMs = 100;
const maxDelayMs = 5_000;
/** A longer timer fires at once. */
const maxTimerMs = 2 ** 31 - 1;

/** Resolves after a time, or rejects with the signal's reason. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return waitAtMost(ms, new Promise(() => {}), signal);
}

/** Resolves with a promise or after a time, whichever is first, or rejects with the signal's reason. */
export async function waitAtMost(ms: number, promise: Promise<unknown>, signal?: AbortSignal): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise((resolve) => (timer = setTimeout(resolve, Math.min(ms, maxTimerMs))));
  try {
    await unlessAborted(Promise.race([promise, late]), signal);
  } finally {
    clearTimeout(timer);
  }
}

/** Waits for a promise, or rejects with the signal's reason. */
export async function unlessAborted(promise: Promise<unknown>, signal?: AbortSignal): Promise<void> {
  let release = () => {};
  await Promise.race([promise, new Promise<void>((resolve) => (release = onAbort(signal, resolve)))]).finally(release);
  signal?.throwIfAborted();
}

/** Calls the listener once the signal has been aborted, unless the returned function is called first. */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (signal?.aborted) listener();
  // Node.js warns of a leak when more than ten calls listen to one signal, so each listens to a copy.
  const copy = signal && AbortSignal.any([signal]);
  copy?.addEventListener("abort", listener);
  return () => copy?.removeEventListener("abort", listener);
}

/** Runs work with a signal that is aborted only when `graceMs` have passed since the given one was. */
export async function withGrace<T>(
  graceMs: number,
  signal: AbortSignal | undefined,
  work: (signal?: AbortSignal) => Promise<T>,
): Promise<T> {
  if (!signal) return work();
  const late = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const release = onAbort(signal, () => (timer = setTimeout(() => late.abort(signal.reason), graceMs)));
  try {
    return await work(late.signal);
  } finally {
    release();
    clearTimeout(timer);
  }
}

/** Spaces out tries, with jitter so that a restarted server is not rushed. */
export class Backoff {
  #delayMs = 0;

  wait(signal?: AbortSignal): Promise<void> {
    this.#delayMs = Math.min(Math.max(2 * this.#delayMs, firstDelayMs), maxDelayMs);
    return sleep((this.#delayMs * (1 + Math.random())) / 2, signal);
  }
}

/**
 * Makes a request that is safe to repeat, until it is answered or patience runs out.
 * Patience counts from the first failure, since a request may rightly wait long for a person or a model.
 */
export async function resend<T>(
  patienceMs: number,
  signal: AbortSignal | undefined,
  send: () => Promise<T>,
): Promise<T> {
  let giveUp: number | undefined;
  const backoff = new Backoff();
  for (;;) {
    try {
      return await send();
    } catch (error) {
      giveUp ??= performance.now() + patienceMs;
      if (!isTemporary(error) || performance.now() >= giveUp) throw error;
    }
    await backoff.wait(signal);
  }
}

/** Lets tasks run one at a time, in the order in which they came. */
export class Lock {
  #last: Promise<unknown> = Promise.resolve();

  hold<T>(signal: AbortSignal | undefined, task: () => Promise<T>): Promise<T> {
    const previous = this.#last;
    const result = unlessAborted(previous, signal).then(task);
    // A task that gives up its place must not let the next one pass the task ahead of it.
    const follow = () => previous;
    this.#last = result.then(follow, follow);
    return result;
  }
}
