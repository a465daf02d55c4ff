import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { test } from "node:test";
import type { Handler } from "../src/index.js";
import { aborted, refusal, standIn } from "./server.js";

const ok = () => ({ data: {} });

/** Has a worker do one job, and returns the input of each of its mutations by name. */
async function work(handler: Handler, answers: Parameters<typeof standIn>[0] = {}, signal?: AbortSignal) {
  const { andon, bodies } = standIn({
    ClaimRun: () => ({ data: { runClaim: { credential: "first", run: { id: "run_1", claimNumber: 1 } } } }),
    HeartbeatRun: ok,
    AppendLog: ok,
    CompleteRun: ok,
    FailRun: ok,
    ...answers,
  });
  const worker = andon.worker(
    (job) => {
      worker.drain();
      return handler(job);
    },
    { factory: "shop", queue: "jobs", heartbeatMs: 1, onError: () => undefined },
  );
  await worker.run({ signal });
  return (name: string) => bodies(name).map(({ variables }) => (variables as { input: Record<string, unknown> }).input);
}

test("a result that JSON cannot express fails the run, and says why", async () => {
  const inputs = await work(() => ({ total: NaN }));
  assert.deepEqual(inputs("CompleteRun"), []);
  assert.match(JSON.stringify(inputs("FailRun")), /INVALID_OUTPUT.*artifacts.total is NaN/);
});

test("a worker that is stopped fails its job as WORKER_LOST", async () => {
  const stop = new AbortController();
  const handler: Handler = ({ signal }) => {
    stop.abort();
    signal.throwIfAborted();
  };
  assert.equal((await work(handler, {}, stop.signal))("FailRun")[0]?.code, "WORKER_LOST");
});

test("a call that still waits for a person is dropped when its handler ends", async () => {
  const server = new EventEmitter();
  let call: Promise<unknown> | undefined;
  const handler: Handler = async (job) => {
    call = job.call("pay", {}, () => assert.fail()).catch((error: unknown) => (error as Error).name);
    await once(server, "waiting");
  };
  await work(handler, {
    attempts: () => ({ verdict: "STOPPED" }),
    wait: ({ init }) => (server.emit("waiting"), aborted(init.signal)),
  });
  assert.equal(await call, "AbortError");
});

test("a message reaches the next call, although a heartbeat renewed the credential first", async () => {
  const server = new EventEmitter();
  const handler: Handler = async (job) => {
    await once(server, "renewed");
    return { told: await job.gate(() => assert.fail(), { name: "pay" })() };
  };
  const inputs = await work(handler, {
    HeartbeatRun: ({ init }) =>
      new Headers(init.headers).get("authorization") === "Bearer first"
        ? refusal("UNAUTHENTICATED")
        : (server.emit("renewed"), ok()),
    wait: ({ body }) => ({
      state: "RUNNING",
      credential: "second",
      messagesRead: 1,
      tell: body.messagesRead ? undefined : "Ada says: no",
    }),
  });
  assert.deepEqual(inputs("CompleteRun")[0]?.artifacts, { told: "Ada says: no" });
});

test("usage that the server refuses does not cost the lease", async () => {
  const server = new EventEmitter();
  const handler: Handler = async (job) => {
    job.reportUsage({ cost: "a lot" });
    await once(server, "kept");
  };
  const inputs = await work(handler, {
    HeartbeatRun: ({ body }) =>
      JSON.stringify(body).includes("a lot") ? refusal("INVALID_INPUT") : (server.emit("kept"), ok()),
  });
  assert.equal(inputs("CompleteRun").length, 1);
});

test("a flood of output is sent in batches that fit, numbered up to its last line", async () => {
  const lines = 50_000;
  const handler: Handler = (job) => {
    for (let line = 0; line < lines; line++) job.log(`${line} ${"€".repeat(100)}`);
  };
  const inputs = await work(handler);
  const batches = inputs("AppendLog").map(({ log }) => log as { text: string; after: number });
  for (const { text, after } of batches) {
    assert.ok(Buffer.byteLength(text) <= 256 * 1024);
    assert.equal(parseInt(text), after);
  }
  assert.ok((batches[0]?.after ?? 0) > 0, "the oldest lines are left out");
  assert.match(batches.at(-1)?.text ?? "", new RegExp(`${lines - 1} €+\n$`));
});

test("a worker that is refused work says so", async () => {
  await assert.rejects(
    work(() => assert.fail(), { ClaimRun: () => refusal("FORBIDDEN") }),
    { code: "FORBIDDEN" },
  );
});
