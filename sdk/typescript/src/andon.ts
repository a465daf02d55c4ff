import { type FeedResult, watch, type WatchOptions } from "./feed.js";
import type { Operation } from "./graphql.js";
import type { Handler } from "./job.js";
import { type CallOptions, Run } from "./run.js";
import { Session, type WaitOptions } from "./session.js";
import { Transport } from "./transport.js";
import { Worker, type WorkerOptions } from "./worker.js";

export interface AndonOptions {
  /** The default is `ANDON_SERVER`, or else `http://127.0.0.1:7700`. */
  server?: string;
  /** The default is `ANDON_TOKEN`. */
  token?: string;
  /** How long a run's requests are sent again while the server does not answer. The default is two minutes. */
  patienceMs?: number;
  /** Takes the place of the global `fetch`, as for a proxy. */
  fetch?: typeof fetch;
}

export interface RunOptions extends WaitOptions {
  factory: string;
  policy: string;
  task: string;
  /** Names the task, as a ticket's ID does. Another process that gives the same four values goes on in the same run. */
  key?: string;
}

/** A client of one server, with one token. Making one sends nothing. */
export class Andon {
  readonly #transport: Transport;

  constructor({
    server = process.env.ANDON_SERVER || "http://127.0.0.1:7700",
    token = process.env.ANDON_TOKEN,
    patienceMs = 120_000,
    fetch = (input, init) => globalThis.fetch(input, init),
  }: AndonOptions = {}) {
    if (!(patienceMs >= 0)) throw new RangeError("patienceMs must be 0 or more");
    this.#transport = new Transport(server, token, patienceMs, fetch);
  }

  /** Opens a run that stands alone. It starts with its first call, and needs a worker's token. */
  run({ factory, policy, task, key, wait, onPause }: RunOptions): Run {
    // Fetch would trim or refuse any other header, and an empty one would not find the run again.
    if (key !== undefined && !/^[!-~]([ -~]*[!-~])?$/.test(key)) {
      throw new TypeError("a run's key must be printable ASCII, not empty, and with no space at either end");
    }
    const options = { start: { factory, policy, task }, key, resumable: key !== undefined, wait, onPause };
    return new Run(new Session(this.#transport, options));
  }

  /** Goes on in a run that another process started with the same token. What that one already did is not done again. */
  resume(runId: string, { wait, onPause }: WaitOptions = {}): Run {
    if (!runId) throw new TypeError("a run's ID must not be empty");
    return new Run(new Session(this.#transport, { id: runId, resumable: true, wait, onPause }));
  }

  /** Returns the run that `andon worker` started this program for. It needs no token. */
  currentRun({ wait, onPause }: WaitOptions = {}): Run {
    const { ANDON_RUN_ID: id, ANDON_RUN_TOKEN_FILE: credentialFile } = process.env;
    if (!id || !credentialFile) {
      throw new TypeError("ANDON_RUN_ID or ANDON_RUN_TOKEN_FILE is not set; start this program with `andon worker`");
    }
    return new Run(new Session(this.#transport, { id, credentialFile, wait, onPause }));
  }

  /** Makes a worker, which starts when its `run` is called. */
  worker(handler: Handler, options: WorkerOptions): Worker {
    return new Worker(this.#transport, handler, options);
  }

  /** Sends a query or a mutation once, and returns its data. */
  query<Result = unknown, Variables = Record<string, unknown>>(
    operation: Operation<Result, Variables>,
    ...[variables, options]: Record<string, never> extends Variables
      ? [variables?: NoInfer<Variables>, options?: CallOptions]
      : [variables: NoInfer<Variables>, options?: CallOptions]
  ): Promise<Result> {
    return this.#transport.query(operation, variables, { signal: options?.signal });
  }

  /**
   * Yields a feed's events in order. A connection that is lost is made again, and nothing is missed or repeated.
   * It throws on a refusal, on an abort, and if the first connection cannot be made.
   */
  watch<Result extends FeedResult, Variables = Record<string, unknown>>(
    feed: Operation<Result, Variables>,
    options?: NoInfer<Omit<Variables, "after">> & WatchOptions,
  ): AsyncGenerator<Result[keyof Result], void> {
    return watch(this.#transport, feed, options ?? {});
  }
}
