import type { Assignment, Card } from "./generated/operations.js";
import type { Log } from "./log.js";
import { Run, type Usage } from "./run.js";
import type { Session } from "./session.js";

/** Does a job, and returns its artifacts by name. It throws a `Failure` to choose the code that the run fails with. */
// eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- A handler need not return anything.
export type Handler = (job: Job) => object | void | Promise<object | void>;

/** What a job has told its worker. */
export interface Progress {
  log: Log;
  usage?: Usage;
}

/** A run that a worker has claimed. The worker keeps its lease, and reports what the handler returns. */
export class Job extends Run {
  readonly task: string;
  readonly card: Card | null;
  /** All that the run was given, such as its `guidance`, `memory` and `lastFailure`. */
  readonly assignment: Assignment;
  /** Is aborted when the lease is lost, when the worker is stopped, and when the handler has ended. */
  readonly signal: AbortSignal;
  readonly #progress: Progress;

  /** @internal */
  constructor(session: Session, assignment: Assignment, signal: AbortSignal, progress: Progress) {
    super(session, signal);
    this.task = assignment.task;
    this.card = assignment.card;
    this.assignment = assignment;
    this.signal = signal;
    this.#progress = progress;
  }

  override get id(): string {
    return this.assignment.id;
  }

  /** Adds one or more lines to the run's log. The next heartbeat carries them. */
  log(text: string): void {
    this.#progress.log.add(text);
  }

  /** Says what the job has used so far, in totals. The next heartbeat carries it. */
  reportUsage(usage: Usage): void {
    this.#progress.usage = { ...this.#progress.usage, ...usage };
  }
}
