// Lets the scenarios in sdk/scenarios drive the package: one JSON command a line in, and one answer a line out.

import { createInterface } from "node:readline";
import {
  Andon,
  AndonError,
  Failure,
  type Job,
  NotDone,
  Paused,
  type Run,
  type Usage,
  type Worker,
} from "../src/index.js";

interface Payment {
  invoice: string;
  amount: number;
}

interface Open {
  do: "open";
  server: string;
  token: string;
  bank: string;
  patienceMs: number;
  factory?: string;
  policy: string;
  task: string;
  key?: string;
  runId?: string;
  credentialFile?: string;
  wait?: boolean;
}

interface Call {
  action: string;
  arguments: Payment;
}

type Command = { id: string } & (
  | Open
  | ({ do: "call" } & Call)
  | { do: "ask"; question: string }
  | { do: "cancel"; call: string }
  | { do: "work"; factory: string; queue: string; heartbeatMs: number }
  | { do: "complete" | "draft" | "drain" }
);

/** What the harness has a worker's handler do. */
interface Script {
  log?: string;
  usage?: Usage;
  call?: Call;
  hold?: boolean;
  fail?: { code: string; message: string };
  throw?: string;
  artifacts?: object;
}

const inputSchema = {
  type: "object",
  properties: { invoice: { type: "string" }, amount: { type: "number" } },
  required: ["invoice", "amount"],
};

/** The state of one scenario. */
class Scene {
  readonly #andon: Andon;
  readonly #run: Run | undefined;
  #worker: Worker | undefined;

  constructor(readonly open: Open) {
    const { server, token, patienceMs, factory, runId, credentialFile, wait } = open;
    this.#andon = new Andon({ server, token, patienceMs });
    if (credentialFile) {
      Object.assign(process.env, { ANDON_SERVER: server, ANDON_RUN_ID: runId, ANDON_RUN_TOKEN_FILE: credentialFile });
      this.#run = new Andon({ patienceMs }).currentRun({ wait });
    } else if (runId) {
      this.#run = this.#andon.resume(runId, { wait });
    } else if (factory) {
      this.#run = this.#andon.run({ ...open, factory });
    }
  }

  get run(): Run {
    if (!this.#run) throw new Error("no run is open");
    return this.#run;
  }

  async obey(command: Exclude<Command, { do: "open" | "cancel" }>, signal: AbortSignal): Promise<unknown> {
    switch (command.do) {
      case "call":
        return this.#call(this.run, command, signal);
      case "ask":
        return this.run.ask(command.question, { signal });
      case "complete":
        return this.run.complete({ signal });
      case "draft":
        this.run.gate(this.#pay, { name: "pay", inputSchema });
        return this.run.draftPolicy();
      case "work":
        this.#worker = this.#andon.worker(this.#handle, command);
        return this.#worker.run({ signal });
      case "drain":
        return this.#worker?.drain();
    }
  }

  #call(run: Run, call: Call, signal: AbortSignal) {
    return run.gate(this.#pay, { name: call.action })(call.arguments, { signal });
  }

  #post(path: string, body: object, signal: AbortSignal) {
    return fetch(this.open.bank + path, { method: "POST", body: JSON.stringify(body), signal });
  }

  readonly #pay = async (payment: Payment, { signal }: { signal: AbortSignal }): Promise<unknown> => {
    const response = await this.#post("/pay", payment, signal);
    const text = await response.text();
    if (response.status === 200) return JSON.parse(text);
    if (response.status === 203) return 1n;
    throw response.status === 422 ? new NotDone(text) : new Error(`the bank answered ${response.status}`);
  };

  readonly #handle = async (job: Job) => {
    const response = await this.#post("/job", { runId: job.id, title: job.card?.title }, job.signal);
    const script = (await response.json()) as Script;
    if (script.log) job.log(script.log);
    if (script.usage) job.reportUsage(script.usage);
    if (script.call) await this.#call(job, script.call, job.signal);
    if (script.hold) await (await this.#post("/hold", {}, job.signal)).text();
    if (script.fail) throw new Failure(script.fail.code, script.fail.message);
    if (script.throw) throw new Error(script.throw);
    return script.artifacts;
  };
}

const underWay = new Map<string, AbortController>();
let scene: Scene | undefined;

async function answer(command: Command): Promise<object> {
  const controller = new AbortController();
  underWay.set(command.id, controller);
  try {
    let value: unknown;
    if (command.do === "open") scene = new Scene(command);
    else if (command.do === "cancel") underWay.get(command.call)?.abort();
    else value = await scene?.obey(command, controller.signal);
    return { outcome: "ok", value: typeof value === "bigint" ? undefined : value };
  } catch (error) {
    if (error === controller.signal.reason) return { outcome: "cancelled" };
    const outcome = error instanceof NotDone ? "notDone" : error instanceof Paused ? "paused" : "error";
    return { outcome, code: error instanceof AndonError ? error.code : undefined, message: (error as Error).message };
  } finally {
    underWay.delete(command.id);
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const command = JSON.parse(line) as Command;
  void answer(command).then((reply) => console.log(JSON.stringify({ id: command.id, ...reply })));
}
process.exit();
