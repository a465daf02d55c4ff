import { AndonError, codeOf, isTemporary } from "./errors.js";
import { type Assignment, ClaimRun } from "./generated/operations.js";
import type { Handler } from "./job.js";
import { Lease } from "./lease.js";
import { Session, type WaitOptions } from "./session.js";
import { Backoff, onAbort } from "./time.js";
import type { Transport } from "./transport.js";

const pollSeconds = 30;

export interface WorkerOptions extends Pick<WaitOptions, "onPause"> {
  factory: string;
  queue: string;
  /** How many jobs are done at once. The default is 1. */
  concurrency?: number;
  /** The time between heartbeats. The default is a third of the lease. */
  heartbeatMs?: number;
  /** What the list of workers calls this one. The default is its token's name. */
  name?: string;
  /** Is told of trouble that the worker gets over, such as an outage or a handler's error. The default writes to standard error. */
  onError?: (error: unknown) => void;
}

/** Claims runs from one queue, and has a handler do each. */
export class Worker {
  readonly #transport: Transport;
  readonly #handler: Handler;
  readonly #options: WorkerOptions;
  readonly #onError: (error: unknown) => void;
  readonly #draining = new AbortController();

  /** @internal */
  constructor(transport: Transport, handler: Handler, options: WorkerOptions) {
    const { concurrency = 1, heartbeatMs = 1 } = options;
    if (!Number.isInteger(concurrency) || concurrency < 1)
      throw new RangeError("concurrency must be a whole number above 0");
    if (!Number.isFinite(heartbeatMs) || heartbeatMs <= 0) throw new RangeError("heartbeatMs must be above 0");
    this.#transport = transport;
    this.#handler = handler;
    this.#options = options;
    this.#onError =
      options.onError ?? ((error) => console.error("andon:", error instanceof AndonError ? error.message : error));
  }

  /**
   * Works until it is drained, through any outage. It throws if the server refuses to give it work.
   * The signal drains it and also aborts its jobs, which then fail as `WORKER_LOST`.
   */
  async run({ signal }: { signal?: AbortSignal } = {}): Promise<void> {
    const release = onAbort(signal, () => this.drain());
    const slots = Array.from({ length: this.#options.concurrency ?? 1 }, () =>
      this.#serve(signal).finally(() => this.drain()),
    );
    await Promise.allSettled(slots);
    release();
    await Promise.all(slots);
  }

  /** Claims nothing more. `run` returns when the jobs in hand have ended. */
  drain(): void {
    this.#draining.abort();
  }

  async #serve(signal: AbortSignal | undefined): Promise<void> {
    const { heartbeatMs, onPause } = this.#options;
    for (let requireQueue = true; !this.#draining.signal.aborted; requireQueue = false) {
      const claimed = await this.#claim(requireQueue);
      if (!claimed) continue;
      const { run, credential } = claimed;
      const session = new Session(this.#transport, { id: run.id, claimNumber: run.claimNumber, onPause }, credential);
      await new Lease(session, run, { handler: this.#handler, heartbeatMs, onError: this.#onError, signal }).work();
    }
  }

  /** Waits a while for work. A request whose answer was lost is sent again with its key, and so yields the same run. */
  async #claim(requireQueue: boolean): Promise<{ run: Assignment; credential: string } | undefined> {
    const { factory, queue, name: worker } = this.#options;
    const { signal } = this.#draining;
    const input = {
      factory,
      queue,
      worker,
      requireQueue,
      waitSeconds: pollSeconds,
      idempotencyKey: crypto.randomUUID(),
    };
    for (let backoff: Backoff | undefined; ;) {
      try {
        await backoff?.wait(signal);
        const { run, credential } = (await this.#transport.query(ClaimRun, { input }, { signal })).runClaim;
        return run && credential ? { run, credential } : undefined;
      } catch (error) {
        // A resent request may have claimed a run whose lease has lapsed since.
        if (signal.aborted || (backoff && ["RUN_NOT_ACTIVE", "CONFLICT"].includes(codeOf(error)))) return undefined;
        if (!isTemporary(error)) throw error;
        if (!backoff) this.#onError(error);
        backoff ??= new Backoff();
      }
    }
  }
}
