import { NotPermitted, type StopContext } from "./errors.js";
import { CompleteRun, FailRun, type UsageInput } from "./generated/operations.js";
import { snapshot } from "./json.js";
import type { Session } from "./session.js";
import { resend } from "./time.js";
import { finalOutput, type GatedTool, type GateOptions, jsonSchemaOf, splitCall, type Tool } from "./tool.js";

/** Totals so far. `cost` is a decimal, such as "0.042". */
export type Usage = UsageInput;

export interface CallOptions {
  signal?: AbortSignal;
}

export interface CompleteOptions extends CallOptions {
  /** What the run produced, by name. */
  artifacts?: object;
  usage?: Usage;
  /** One of the station's routes, instead of its `next`. */
  route?: string;
}

/** One task of an agent, whose actions pass the gate. Calls may be made in parallel. */
export class Run {
  readonly #session: Session;
  readonly #signal: AbortSignal | undefined;
  readonly #gated = new Map<string, GateOptions>();

  /** @internal */
  constructor(session: Session, signal?: AbortSignal) {
    this.#session = session;
    this.#signal = signal;
  }

  /** The run's ID. A run that starts with its first call has none until then. */
  get id(): string | undefined {
    return this.#session.id;
  }

  /** The stop that the run waits through, as far as its calls have seen. */
  get pause(): StopContext | undefined {
    return this.#session.pause;
  }

  /**
   * Makes a function a gated action. Where the action is not permitted, the result is a sentence for the model.
   *
   * The function's first parameter holds the arguments. Objects after it, such as a framework's options, are passed on
   * without being judged, and their `abortSignal` or `signal` cancels the call.
   */
  gate<Parameters extends unknown[], Result>(
    fn: (...parameters: Parameters) => Result,
    options: GateOptions = {},
  ): (...parameters: Parameters) => Promise<Awaited<Result> | string> {
    return this.#wrap(fn, options, (tell) => tell);
  }

  /** Gates each of a set of the Vercel AI SDK's tools, as an action that has its key for a name. */
  gateTools<Tools extends Record<string, Tool>>(tools: Tools): { [Name in keyof Tools]: GatedTool<Tools[Name]> } {
    const gated = Object.entries(tools).map(([name, tool]) => {
      const { execute, toModelOutput, description, inputSchema } = tool;
      if (!execute) throw new TypeError(`${name} has no execute function, so it cannot be gated here`);
      const told = new Set<unknown>();
      const changes: Tool = {
        execute: this.#wrap(
          (input: never, options: never) => finalOutput(execute.call(tool, input, options)),
          { name, inputSchema, description: typeof description === "string" ? description : undefined },
          (tell) => (told.add(tell), tell),
        ),
      };
      if (toModelOutput) {
        // The tool's own conversion expects the tool's own output.
        changes.toModelOutput = (options: { output: unknown }) =>
          told.has(options.output)
            ? { type: "text", value: options.output }
            : toModelOutput.call(tool, options as never);
      }
      return [name, { ...tool, ...changes }];
    });
    return Object.fromEntries(gated) as never;
  }

  /**
   * Gets a permit, calls `act` at most once with a copy of the permitted arguments, and sends the receipt.
   * It throws {@link NotPermitted} where `gate` would return a sentence.
   *
   * The receipt is SUCCEEDED if `act` returns, and FAILED if it throws `NotDone`. After any other error it is UNKNOWN,
   * which for an outside effect pauses the run until a person has found out what happened.
   */
  async call<Input extends object, Result>(
    action: string,
    input: Input,
    act: (input: Input) => Result,
    options: CallOptions = {},
  ): Promise<Awaited<Result>> {
    const permitted = snapshot("arguments", input);
    return this.#session.call(action, permitted, () => act(permitted), this.#join(options.signal));
  }

  /** Pauses the run with a question, and returns a person's answer. */
  ask(question: string, options: CallOptions = {}): Promise<string> {
    return this.#session.ask(question, this.#join(options.signal));
  }

  /** Finishes the run, once any pause is over. */
  async complete({ artifacts, usage, route, signal }: CompleteOptions = {}): Promise<void> {
    const result = { artifacts: artifacts && snapshot("artifacts", artifacts), usage, route };
    const session = this.#session;
    const send = (bearer: string) =>
      session.transport.query(CompleteRun, { input: { runId: session.id ?? "", ...result } }, { bearer, signal });
    await session.end("COMPLETED", send, signal);
  }

  /** Ends the run as a failure, once any pause is over. The code says what went wrong, such as `RUNTIME_ERROR`. */
  async fail(code: string, message?: string, { usage, signal }: CallOptions & { usage?: Usage } = {}): Promise<void> {
    const session = this.#session;
    const send = (bearer: string) =>
      session.transport.query(
        FailRun,
        { input: { runId: session.id ?? "", code, message, usage } },
        { bearer, signal },
      );
    await session.end("FAILED", send, signal);
  }

  /** Returns a factory file in YAML, whose policy lists the functions gated so far and asks a person about each call. */
  async draftPolicy({ signal }: CallOptions = {}): Promise<string> {
    const { transport, options } = this.#session;
    if (!options.start) throw new TypeError("only a run from andon.run() knows the factory and the policy to draft");
    const { factory, policy } = options.start;
    const tools = await Promise.all(
      [...this.#gated].map(async ([name, { description, inputSchema }]) => ({
        name,
        description,
        inputSchema: await jsonSchemaOf(name, inputSchema),
      })),
    );
    const draft = () => transport.post("/agent/policy-drafts", { factory, policy, tools }, { signal });
    return (await resend(transport.patienceMs, signal, draft)).definition;
  }

  #wrap<Parameters extends unknown[], Result>(
    fn: (...parameters: Parameters) => Result,
    options: GateOptions,
    refused: (tell: string) => string,
  ) {
    const name = options.name ?? fn.name;
    if (!name) throw new TypeError("a function that has no name needs one for its action: run.gate(fn, { name })");
    if (Object.prototype.toString.call(fn).endsWith("GeneratorFunction]")) {
      throw new TypeError(
        `${name} is a generator, which would act after its receipt; gate a function that reads it to its end`,
      );
    }
    this.#gated.set(name, options);
    const call = this.call.bind(this);
    async function gated(this: unknown, ...given: Parameters): Promise<Awaited<Result> | string> {
      const { input, signal, rejoin } = splitCall(given, options.parameters);
      let started = false as boolean;
      const act = (permitted: typeof input) => {
        started = true;
        return fn.apply(this, rejoin(permitted) as Parameters);
      };
      try {
        return await call(name, input, act, { signal });
      } catch (error) {
        // The function's own NotPermitted is about another action, and this one may have acted.
        if (error instanceof NotPermitted && !started) return refused(error.tell);
        throw error;
      }
    }
    return Object.defineProperties(gated, { name: { value: fn.name || name }, length: { value: fn.length } });
  }

  #join(signal: AbortSignal | undefined): AbortSignal | undefined {
    return signal && this.#signal ? AbortSignal.any([signal, this.#signal]) : (signal ?? this.#signal);
  }
}
