import { codeOf, Failure, isBadContent, isTemporary, messageOf, Stopped } from "./errors.js";
import { type Assignment, HeartbeatRun, AppendLog } from "./generated/operations.js";
import { type Handler, Job, type Progress } from "./job.js";
import { Log } from "./log.js";
import { graceMs } from "./receipt.js";
import { Run, type Usage } from "./run.js";
import type { Session } from "./session.js";
import { resend, sleep, withGrace } from "./time.js";

const heartbeatsPerLease = 3;
const heartbeatTimeoutMs = 10_000;
const maxMessageLength = 4096;

export interface WorkOptions {
  handler: Handler;
  heartbeatMs: number | undefined;
  onError: (error: unknown) => void;
  /** Stops the worker. */
  signal: AbortSignal | undefined;
}

/** Sees one claimed run through, from its first heartbeat to its result. */
export class Lease {
  readonly #progress: Progress = { log: new Log() };
  /** Is aborted when the run is no longer this worker's. */
  readonly #held = new AbortController();

  constructor(
    readonly session: Session,
    readonly assignment: Assignment,
    readonly options: WorkOptions,
  ) {}

  async work(): Promise<void> {
    const heartbeats = this.#keep();
    try {
      const outcome = await this.#handle();
      await withGrace(graceMs, this.options.signal, (late) =>
        this.#report(outcome, AbortSignal.any([this.#held.signal, ...(late ? [late] : [])])),
      );
    } catch (error) {
      if (!this.#held.signal.aborted && !(error instanceof Stopped)) this.options.onError(error);
    } finally {
      this.#held.abort();
      await heartbeats;
    }
  }

  async #handle(): Promise<Failure | object | undefined> {
    const { handler, signal: stopped } = this.options;
    // A call that still waits for a permit must not act after the handler has ended.
    const ended = new AbortController();
    const signal = AbortSignal.any([ended.signal, this.#held.signal, ...(stopped ? [stopped] : [])]);
    try {
      return (await handler(new Job(this.session, this.assignment, signal, this.#progress))) ?? undefined;
    } catch (error) {
      if (error instanceof Failure) return error;
      if (stopped?.aborted) return new Failure("WORKER_LOST", "the worker was stopped");
      if (!signal.aborted) this.options.onError(error);
      return new Failure("RUNTIME_ERROR", messageOf(error));
    } finally {
      ended.abort();
    }
  }

  /** Delivers the outcome, holding it through an outage or a pause. */
  async #report(outcome: Failure | object | undefined, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    await resend(Infinity, signal, () => this.#flushLog(signal));
    const run = new Run(this.session);
    const { usage } = this.#progress;
    const fail = (code: string, message: string, usage?: Usage) =>
      resend(Infinity, signal, () =>
        run.fail(code, message.slice(0, maxMessageLength).toWellFormed(), { usage, signal }),
      );
    try {
      if (outcome instanceof Failure) await fail(outcome.code, outcome.message, usage);
      else await resend(Infinity, signal, () => run.complete({ artifacts: outcome, usage, signal }));
    } catch (error) {
      if (signal.aborted || error instanceof Stopped) throw error;
      await fail("INVALID_OUTPUT", `the handler's result was refused: ${messageOf(error)}`);
    }
  }

  async #flushLog(signal: AbortSignal): Promise<void> {
    while (!this.#progress.log.isEmpty) {
      const { batch: log = { text: "" }, done } = this.#progress.log.next();
      const input = { runId: this.assignment.id, log };
      try {
        await this.session.aside(
          (bearer) => this.session.transport.query(AppendLog, { input }, { bearer, signal }),
          signal,
        );
      } catch (error) {
        if (!isBadContent(error)) throw error;
        this.options.onError(error);
      }
      done();
    }
  }

  /** Heartbeats until the run is let go. An outage ends nothing: only the server knows whether the lease outlived it. */
  async #keep(): Promise<void> {
    const { signal } = this.#held;
    const { leaseSeconds, silenceSeconds } = this.assignment;
    const limitSeconds = Math.min(leaseSeconds ?? 60, silenceSeconds ?? Infinity);
    const intervalMs = this.options.heartbeatMs ?? (limitSeconds * 1000) / heartbeatsPerLease;
    while (!signal.aborted) {
      try {
        await sleep(intervalMs, signal);
        await this.#heartbeat(signal);
      } catch (error) {
        const unanswered = isTemporary(error) || !(error instanceof Stopped || codeOf(error));
        if (!unanswered) this.#held.abort(error);
      }
    }
  }

  async #heartbeat(signal: AbortSignal): Promise<void> {
    const { batch, done } = this.#progress.log.next();
    const send = (progress: object) =>
      this.session.aside((bearer) => {
        const input = { runId: this.assignment.id, ...progress };
        return this.session.transport.query(HeartbeatRun, { input }, { bearer, signal, timeoutMs: heartbeatTimeoutMs });
      }, signal);
    try {
      await send({ log: batch, usage: this.#progress.usage });
    } catch (error) {
      if (!isBadContent(error)) throw error;
      // What a heartbeat carries must not cost the lease.
      this.options.onError(error);
      await send({});
    }
    done();
  }
}
