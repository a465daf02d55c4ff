import { readFile } from "node:fs/promises";
import {
  AndonError,
  codeOf,
  isTemporary,
  NotPermitted,
  Paused,
  type StopContext,
  Stopped,
  Unreachable,
} from "./errors.js";
import { carryOut, type Claim, takeBack } from "./receipt.js";
import { Lock, resend, sleep, waitAtMost } from "./time.js";
import type { RequestBody, ResponseBody, Transport } from "./transport.js";

/** How many permits may go out of date before one call gives up. */
const maxInvalidPermits = 5;
const pollSeconds = 30;
const filePollMs = 50;
/** This outlasts the server's wait for a guardian. Node.js gives up after five minutes, and the resend waits on. */
const attemptTimeoutMs = 11 * 60_000;

type Attempt = RequestBody<"/agent/attempts">;
type Standing = ResponseBody<"/agent/runs/{id}/wait">;

export interface WaitOptions {
  /** With `false`, a call throws {@link Paused} instead of waiting for a person. */
  wait?: boolean;
  /** Is told of each stop that the run starts to wait through. */
  onPause?: (stop: StopContext, runId: string) => void;
}

/** Which run a session acts in: one that it starts, or one that exists. */
export interface SessionOptions extends WaitOptions {
  start?: RequestBody<"/agent/runs">;
  key?: string;
  id?: string;
  claimNumber?: number;
  /** Where `andon worker` keeps the run's credential. */
  credentialFile?: string;
  /** Another process may already have made the same calls. */
  resumable?: boolean;
}

/** Keeps a run's credential, and gets its permits. Calls propose one at a time, so that a pause holds them all. */
export class Session {
  id: string | undefined;
  /** The stop that the run was last seen to wait through. */
  pause: StopContext | undefined;
  readonly #lock = new Lock();
  /** The calls that have a permit, until their receipts have been sent. */
  readonly #acting = new Set<Promise<unknown>>();
  #credential: string | undefined;
  #messagesRead: number | undefined;
  /** The credential was replaced behind the calls' back, so a person may have said something. */
  #mayHaveMessages = false;
  #startKey: string;

  constructor(
    readonly transport: Transport,
    readonly options: SessionOptions,
    credential?: string,
  ) {
    this.id = options.id;
    this.#credential = credential;
    this.#startKey = options.key ?? crypto.randomUUID();
  }

  /** Gets a permit, calls `act` at most once, and sends the receipt. */
  async call<Result>(
    action: string,
    input: unknown,
    act: () => Result,
    signal?: AbortSignal,
  ): Promise<Awaited<Result>> {
    const acting = carryOut(this.transport, await this.#claim(action, input, signal), act, signal);
    this.#acting.add(acting);
    return await acting.finally(() => this.#acting.delete(acting));
  }

  /** Proposes an action until it has a claimed permit, or a reason to give up. */
  #claim(action: string, input: unknown, signal?: AbortSignal): Promise<Claim> {
    const attempt = { proposal: { action, arguments: input }, claim: true, resumable: this.options.resumable };
    return this.#lock.hold(signal, async () => {
      for (let invalid = 1; ; invalid++) {
        try {
          return await this.#send("call", (bearer) => this.#attempt(attempt, bearer, signal), signal);
        } catch (error) {
          if (codeOf(error) !== "PERMIT_INVALID" || invalid === maxInvalidPermits) throw error;
        }
      }
    });
  }

  /** Pauses the run with a question, and returns the answer. */
  ask(message: string, signal?: AbortSignal): Promise<string> {
    return this.#lock.hold(signal, async () => {
      const stop = (bearer: string) => this.#attempt({ clarification: { message } }, bearer, signal).then(() => true);
      await this.#send("question", stop, signal);
      return (await this.#awaitRunning(signal)).messages.at(-1)?.text ?? "";
    });
  }

  /** Sends a request that ends the run, once any pause is over. A run that never started needs none. */
  end(goal: "COMPLETED" | "FAILED", send: (bearer: string) => Promise<unknown>, signal?: AbortSignal): Promise<void> {
    return this.#lock.hold(signal, async () => {
      if (!this.id) return;
      let mayHaveLanded = false as boolean;
      const sendUntilAnswered = (bearer: string) =>
        resend(this.transport.patienceMs, signal, () =>
          send(bearer).catch((error: unknown) => {
            mayHaveLanded ||= isTemporary(error);
            throw error;
          }),
        );
      try {
        await this.#send("result", sendUntilAnswered, signal);
      } catch (error) {
        // A result that misses its station's checks lands as FAILED.
        const status = error instanceof Stopped && error.status;
        if (status !== goal && !(mayHaveLanded && status === "FAILED")) throw error;
      }
    });
  }

  /** Sends a request that does not wait behind the calls, such as a heartbeat. A lost run is {@link Stopped}. */
  async aside(send: (bearer: string) => Promise<unknown>, signal?: AbortSignal): Promise<void> {
    const used = this.#credential ?? "";
    try {
      await send(used);
    } catch (error) {
      if (codeOf(error) !== "UNAUTHENTICATED") throw error;
      if (used === this.#credential) {
        this.#mayHaveMessages = true;
        await this.#poll(0, signal);
      }
      if (used === this.#credential)
        throw new AndonError("the run has no credential until its pause ends", "UNAVAILABLE");
      await this.aside(send, signal);
    }
  }

  /**
   * Sends a request until it gives a value. On the way it starts the run, waits out pauses and replaces a dead credential.
   * What a person says in a pause takes the place of a call.
   */
  async #send<T>(
    kind: "call" | "question" | "result",
    send: (bearer: string) => Promise<T | undefined>,
    signal?: AbortSignal,
  ): Promise<T> {
    for (let refused: string | undefined; ;) {
      if (!this.id) await this.#start(signal);
      const bearer = (this.#credential ??= await this.#readCredentialFile());
      if (bearer && !(kind === "call" && this.#mayHaveMessages)) {
        try {
          const value = await send(bearer);
          if (value !== undefined) return value;
          refused = undefined;
        } catch (error) {
          // A second refusal of the same credential has another cause than a pause.
          if (!["UNAUTHENTICATED", "RUN_NOT_ACTIVE"].includes(codeOf(error)) || refused === bearer) throw error;
          refused = bearer;
        }
      }
      try {
        const { tell } = await this.#awaitRunning(signal);
        if (tell && kind === "call") throw new NotPermitted(tell);
      } catch (error) {
        const abandoned = error instanceof Stopped && error.stop?.reasonCode === "ABANDONED";
        if (!abandoned || kind === "result" || !this.options.start || this.options.key) throw error;
        [this.id, this.#messagesRead, this.#startKey] = [undefined, undefined, crypto.randomUUID()];
      }
    }
  }

  async #start(signal?: AbortSignal): Promise<void> {
    const { start } = this.options;
    if (!start) throw new TypeError("a run's ID must not be empty");
    const lease = await resend(this.transport.patienceMs, signal, () =>
      this.transport.post("/agent/runs", start, { idempotencyKey: this.#startKey, signal }),
    );
    this.id = lease.run.id;
    this.#credential = lease.credential ?? undefined;
  }

  /**
   * Sends one attempt until it is answered, and returns nothing if it stopped the run.
   * A permit that was claimed, or may have been, is either returned in time to be used or taken back.
   */
  async #attempt(attempt: Attempt, bearer: string, signal?: AbortSignal): Promise<Claim | undefined> {
    signal?.throwIfAborted();
    const idempotencyKey = crypto.randomUUID();
    let lost = false as boolean;
    let sentAt = 0;
    const answer = await resend(this.transport.patienceMs, signal, () => {
      sentAt = Date.now(); // The monotonic clock stands still while a machine sleeps.
      return this.transport
        .post("/agent/attempts", attempt, { bearer, idempotencyKey, signal, timeoutMs: attemptTimeoutMs })
        .catch((error: unknown) => {
          lost ||= mayHaveArrived(error);
          throw error;
        });
    }).catch(async (error: unknown) => {
      if (lost && attempt.claim) await takeBack(this.transport, bearer, idempotencyKey);
      const tell = error instanceof AndonError && error.details.tell;
      throw typeof tell === "string" ? new NotPermitted(tell, codeOf(error)) : error;
    });

    this.#messagesRead ??= 0;
    const { verdict, permit, startWithinMs, tell } = answer;
    if (verdict === "STOPPED") return undefined;
    if (verdict === "REJECTED" && tell) throw new NotPermitted(tell);
    const permitted = verdict === "PERMITTED" && permit?.claimed && startWithinMs !== undefined;
    if (permitted && Date.now() < sentAt + startWithinMs) {
      return { permitId: permit.id, credential: bearer };
    }
    await takeBack(this.transport, bearer, idempotencyKey, permit?.id);
    signal?.throwIfAborted();
    if (!permitted)
      throw new AndonError(`${this.transport.server} is not an Andon server, or is older than this package`);
    throw new AndonError(
      "the permit expired before the action could start; raise the policy's permitLifetime",
      "PERMIT_INVALID",
    );
  }

  async #awaitRunning(signal?: AbortSignal): Promise<Standing> {
    for (let seconds = 0; ; seconds = pollSeconds) {
      const standing = await this.#poll(seconds, signal);
      this.#messagesRead = standing.messagesRead ?? this.#messagesRead;
      const stop = standing.state === "WAITING" && standing.stopContext;
      if (!stop) {
        this.pause = undefined;
        this.#mayHaveMessages = false;
        return standing;
      }
      const announced = this.pause?.id === stop.id;
      this.pause = stop;
      if (!announced) this.options.onPause?.(stop, this.id ?? "");
      if (this.options.wait === false) {
        await this.#letCallsFinish(signal);
        throw new Paused(this.id ?? "", stop);
      }
    }
  }

  /** Paused makes a program exit or abort its other calls, which would leave the outcome of their actions unknown. */
  async #letCallsFinish(signal?: AbortSignal): Promise<void> {
    await waitAtMost(this.transport.patienceMs, Promise.allSettled(this.#acting), signal);
  }

  /** Asks how the run stands, and keeps any new credential. It throws {@link Stopped} if the run is over. */
  async #poll(waitSeconds: number, signal?: AbortSignal): Promise<Standing> {
    const { claimNumber, resumable, credentialFile } = this.options;
    const body = { waitSeconds, claimNumber, resumable, messagesRead: this.#messagesRead };
    const standing = await resend(this.transport.patienceMs, signal, async () => {
      const options = { id: this.id, signal };
      if (!credentialFile)
        return this.transport.post("/agent/runs/{id}/wait", { ...body, credential: this.#credential }, options);
      for (;;) {
        try {
          return await this.transport.post("/agent/runs/{id}/wait", body, { ...options, bearer: this.#credential });
        } catch (error) {
          if (codeOf(error) !== "UNAUTHENTICATED" || !(await this.#awaitCredentialFile(signal))) throw error;
        }
      }
    });
    this.#credential = standing.credential ?? this.#credential;
    if (standing.state === "RUNNING" || standing.state === "WAITING") return standing;
    this.pause = undefined;
    throw new Stopped(standing.tell ?? `the run is ${standing.status}`, standing.status, standing.stopContext);
  }

  /** Waits for `andon worker` to write the credential that a recovery brings, and says whether it did. */
  async #awaitCredentialFile(signal?: AbortSignal): Promise<boolean> {
    for (const giveUp = performance.now() + this.transport.patienceMs; performance.now() < giveUp;) {
      const credential = await this.#readCredentialFile();
      if (credential && credential !== this.#credential) {
        this.#credential = credential;
        return true;
      }
      await sleep(filePollMs, signal);
    }
    return false;
  }

  async #readCredentialFile(): Promise<string | undefined> {
    const path = this.options.credentialFile;
    return path && (await readFile(path, "utf8")).trim();
  }
}

/** Whether a request that failed may have been carried out all the same. */
function mayHaveArrived(error: unknown): boolean {
  if (!(error instanceof Unreachable)) return isTemporary(error) || !codeOf(error);
  const syscall = (error.cause as { cause?: { syscall?: string } } | undefined)?.cause?.syscall;
  return syscall !== "connect" && syscall !== "getaddrinfo";
}
