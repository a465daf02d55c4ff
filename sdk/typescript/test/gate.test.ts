import assert from "node:assert/strict";
import { test } from "node:test";
import { NotDone, NotPermitted, Paused, ReceiptError } from "../src/index.js";
import { permitted, type Sent, standIn } from "./server.js";

const rejected = () => ({ verdict: "REJECTED", tell: "Not this one." });

test("arguments that JSON would change are refused by name, before anything is sent", async () => {
  const cycle: Record<string, unknown> = {};
  cycle.again = [cycle, cycle];
  const cases: [unknown, RegExp][] = [
    [{ amount: NaN }, /arguments.amount is NaN/],
    [{ amount: Infinity }, /arguments.amount is Infinity/],
    [{ amount: 1n }, /arguments.amount is a bigint/],
    [{ to: new Map([["a", 1]]) }, /arguments.to is an instance of Map/],
    [{ to: Buffer.from("a") }, /arguments.to is an instance of Buffer/],
    [{ to: ["a", undefined] }, /arguments.to.1 is undefined/],
    [{ to: new Array(1) }, /arguments.to.0 is undefined/],
    [{ to: "\ud800" }, /arguments.to is broken Unicode/],
    [{ at: new Date(NaN) }, /arguments.at is an invalid date/],
    [{ amount: 900, toJSON: () => ({ amount: 1 }) }, /arguments.toJSON is a function/],
    [cycle, /arguments.again contains itself/],
    ["INV-1", /arguments must be a plain object, not a string/],
  ];
  const { run, sent } = standIn();
  const pay = run.gate((input: unknown) => assert.fail(`called with ${typeof input}`), { name: "pay" });
  for (const [input, message] of cases) await assert.rejects(pay(input), { name: "TypeError", message });
  assert.deepEqual(sent, []);
});

test("the function gets what was permitted, whatever becomes of the caller's object", async () => {
  const { run, bodies } = standIn();
  let reads = 0;
  const input = {
    to: ["Ada"],
    at: new Date(0),
    memo: undefined,
    ["__proto__"]: "text",
    get amount() {
      return ++reads;
    },
  };
  const result = run.gate((given: typeof input) => given, { name: "pay" })(input);
  input.to.push("Eve");
  input.at.setFullYear(2000);
  const rest = { to: ["Ada"], ["__proto__"]: "text", amount: 1 };
  assert.deepEqual(await result, { ...rest, at: new Date(0) });
  assert.deepEqual(bodies("attempts")[0]?.proposal, {
    action: "pay",
    arguments: { ...rest, at: "1970-01-01T00:00:00.000Z" },
  });
});

test("a gated function keeps its name, its this and its types", async () => {
  const { run, bodies } = standIn();
  function pay(this: { fee: number }, to: string, amount: number) {
    return { to, total: amount + this.fee };
  }
  const bank = { fee: 1, pay: run.gate(pay, { parameters: ["to", "amount"] }) };
  const result: { total: number } | string = await bank.pay("Ada", 5);
  assert.deepEqual([result, bank.pay.name, bank.pay.length], [{ to: "Ada", total: 6 }, "pay", 2]);
  assert.deepEqual(bodies("attempts")[0]?.proposal, { action: "pay", arguments: { to: "Ada", amount: 5 } });
  // @ts-expect-error -- The amount is a number.
  await bank.pay("Ada", "5");
});

test("what the gate could not hold is refused", async () => {
  const { run, sent } = standIn();
  const pay = run.gate((payee: { to: string }, amount: number) => [payee, amount], { name: "pay" });
  await assert.rejects(pay({ to: "Ada" }, 900), /would not see every argument/);
  assert.throws(() => run.gate(() => 1), /needs one for its action/);
  assert.throws(
    () =>
      run.gate(function* lazy() {
        yield 1;
      }),
    /lazy is a generator/,
  );
  assert.throws(() => run.gateTools({ remote: { inputSchema: {} } }), /remote has no execute function/);
  assert.deepEqual(sent, []);
});

test("a tool that streams has its receipt after its stream has ended", async () => {
  const { run, bodies } = standIn();
  const { pay } = run.gateTools({
    pay: {
      async *execute({ fails }: { fails: boolean }, options: { toolCallId: string }) {
        yield await Promise.resolve("paying");
        if (fails) throw new Error("the line broke");
        yield `paid in ${options.toolCallId}`;
      },
    },
  });
  assert.equal(await pay.execute({ fails: false }, { toolCallId: "c1" }), "paid in c1");
  await assert.rejects(pay.execute({ fails: true }, { toolCallId: "c2" }), /the line broke/);
  assert.deepEqual(bodies("receipt"), [
    { status: "SUCCEEDED", result: "paid in c1" },
    { status: "UNKNOWN", result: { error: "the line broke" } },
  ]);
});

test("a tool keeps its schema, and a denial passes its own conversion by", async () => {
  const tool = {
    inputSchema: {},
    execute: (input: object, options: object) => [input, options],
    toModelOutput: () => "own",
  };
  const { pay } = standIn({ attempts: rejected }).run.gateTools({ pay: tool });
  const output = await pay.execute({}, {});
  const { toModelOutput } = pay as unknown as { toModelOutput: (options: object) => unknown };
  assert.equal(pay.inputSchema, tool.inputSchema);
  assert.deepEqual(toModelOutput({ output }), { type: "text", value: "Not this one." });
  assert.equal(toModelOutput({ output: "paid" }), "own");
});

test("a tool's abortSignal cancels its call", async () => {
  const { run, sent } = standIn();
  const { pay } = run.gateTools({
    pay: { execute: (input: object, options: { abortSignal: AbortSignal }) => [input, options] },
  });
  await assert.rejects(pay.execute({}, { abortSignal: AbortSignal.abort() }), { name: "AbortError" });
  assert.deepEqual(sent, []);
});

test("any of a call's signals ends its wait for a person", async () => {
  const cancel = new AbortController();
  const answers = [permitted(), { verdict: "STOPPED" }];
  const { run } = standIn({
    attempts: () => answers.pop() ?? {},
    wait: () => (cancel.abort(), { state: "RUNNING", credential: "second", messages: [] }),
  });
  const pay = run.gate((...given: object[]) => assert.fail(`it acted on ${JSON.stringify(given)}`), { name: "pay" });
  await assert.rejects(pay({}, { signal: new AbortController().signal }, cancel.signal), { name: "AbortError" });
});

test("a call that is cancelled as its permit arrives takes the permit back", async () => {
  for (let turns = 0, acted = false as boolean; !acted; turns++) {
    const cancel = new AbortController();
    const cancelLater = async () => {
      for (let turn = 0; turn < turns; turn++) await Promise.resolve();
      cancel.abort();
    };
    const reply = Object.assign(Response.json({}), {
      text: () => (void cancelLater(), Promise.resolve(JSON.stringify(permitted()))),
    });
    const { run, bodies } = standIn({ attempts: () => reply });
    const act = () => (acted = !cancel.signal.aborted);
    await run.call("pay", {}, act, cancel).catch(() => undefined);
    assert.equal(bodies("receipt")[0]?.status, (acted as boolean) ? "SUCCEEDED" : "FAILED", `after ${turns} turns`);
    assert.ok(turns < 1000, "it never acted");
  }
});

test("a denial inside a function is not taken for its own", async () => {
  const { run, bodies } = standIn();
  const pay = run.gate(() => Promise.reject(new NotPermitted("another action")), { name: "pay" });
  await assert.rejects(pay(), NotPermitted);
  assert.equal(bodies("receipt")[0]?.status, "UNKNOWN");
});

test("a receipt that was not recorded can be sent again, and its error holds no credential", async () => {
  let down = true;
  const { run, bodies } = standIn({ receipt: () => (down ? new Response("", { status: 502 }) : {}) });
  const error = await run.call("pay", {}, () => "paid").catch((error: unknown) => error);
  assert.ok(error instanceof ReceiptError);
  assert.doesNotMatch(JSON.stringify(error), /first/);
  down = false;
  await error.resend();
  assert.deepEqual(bodies("receipt").at(-1), { status: "SUCCEEDED", result: "paid" });
});

test("a permit in an answer that is not understood is taken back", async () => {
  const { run, bodies } = standIn({
    attempts: () => ({ verdict: "PERMITTED", permit: { id: "permit_1", claimed: true } }),
  });
  await assert.rejects(
    run.call("pay", {}, () => assert.fail()),
    /older than this package/,
  );
  assert.equal(bodies("receipt")[0]?.status, "FAILED");
});

test("a run that does not wait shows its pause, for frameworks that catch a tool's errors", async () => {
  const stopContext = { id: "stop_1", reasonCode: "APPROVAL_REQUIRED", message: "pay needs approval" };
  const answers = { attempts: () => ({ verdict: "STOPPED" }), wait: () => ({ state: "WAITING", stopContext }) };
  const { run } = standIn(answers, { wait: false });
  await assert.rejects(run.gate(() => assert.fail(), { name: "pay" })(), Paused);
  assert.deepEqual(run.pause, stopContext);
});

test("Paused is thrown only once the calls that are acting have sent their receipts", async () => {
  let verdicts = 0;
  let finish = () => {};
  const { run, bodies } = standIn(
    {
      attempts: () => (verdicts++ ? { verdict: "STOPPED" } : permitted()),
      wait: () => ({ state: "WAITING", stopContext: { id: "stop_1" } }),
    },
    { wait: false, onPause: () => void setImmediate(() => finish()) },
    60_000,
  );
  const acting = run.call("pay", {}, () => new Promise<void>((resolve) => (finish = resolve)));
  await assert.rejects(run.gate(() => assert.fail(), { name: "pay" })(), Paused);
  assert.equal(bodies("receipt").length, 1);
  await acting;
});

test("an attempt waits for a slow guardian, and is resent if its connection then breaks", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  let now = 0;
  t.mock.method(performance, "now", () => now);
  const cutShort: unknown[] = [];
  const attempts = ({ init }: Sent) => {
    if (now) return permitted();
    t.mock.timers.tick((now = 10 * 60_000));
    t.mock.timers.reset();
    cutShort.push(init.signal?.aborted);
    throw new TypeError("fetch failed");
  };
  const { run } = standIn({ attempts }, {}, 120_000);
  assert.equal(await run.call("pay", {}, () => "paid"), "paid");
  assert.deepEqual(cutShort, [false]);
});

test("a permit that expired while the machine slept is taken back", async (t) => {
  t.mock.timers.enable({ apis: ["Date"] });
  const attempts = () => {
    if (Date.now() === 0) t.mock.timers.tick(3_600_000);
    return permitted();
  };
  const { run, bodies } = standIn({ attempts });
  await run.call("pay", {}, () => "paid");
  assert.deepEqual(
    bodies("receipt").map(({ status }) => status),
    ["FAILED", "SUCCEEDED"],
  );
});

test("a NotDone from a gated call inside a function proves nothing about that function", async () => {
  const { run, bodies } = standIn();
  const notify = () => run.call("notify", {}, () => Promise.reject(new NotDone("no such address")));
  await assert.rejects(run.call("payAndNotify", {}, notify), NotDone);
  assert.deepEqual(
    bodies("receipt").map(({ status }) => status),
    ["FAILED", "UNKNOWN"],
  );
});

test("a draft has the JSON Schema of each kind of schema", async () => {
  const { run, bodies } = standIn({ "policy-drafts": () => ({ definition: "format: 1" }) });
  const json = { type: "object" };
  const wrapped = { jsonSchema: Promise.resolve(json) };
  const schemas = {
    json,
    wrapped,
    lazy: () => wrapped,
    standard: { "~standard": { jsonSchema: { output: () => json } } },
  };
  for (const [name, inputSchema] of Object.entries(schemas)) run.gate(() => 1, { name, inputSchema });
  assert.equal(await run.draftPolicy(), "format: 1");
  assert.deepEqual(
    bodies("policy-drafts")[0]?.tools,
    Object.keys(schemas).map((name) => ({ name, inputSchema: json })),
  );
  run.gate(() => 1, { name: "old", inputSchema: { "~standard": {} } });
  await assert.rejects(run.draftPolicy(), /the schema of old gives no JSON Schema/);
});
