// Prints the median milliseconds of a call's two bare requests, and of what the wrapper adds to them. It needs a
// server whose factory "bench" has a policy "open" that allows "pay". The argument is the number of rounds.

import { Andon } from "../src/index.js";

const { ANDON_SERVER: server = "", ANDON_TOKEN: token = "" } = process.env;
const start = { factory: "bench", policy: "open", task: "Measure" };

async function post<Reply>(route: string, bearer: string, body: object): Promise<Reply> {
  const headers = {
    authorization: `Bearer ${bearer}`,
    "content-type": "application/json",
    "idempotency-key": crypto.randomUUID(),
  };
  const response = await fetch(`${server}/api/v1/agent/${route}`, {
    method: "POST",
    headers,
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()) as Reply;
}

function pay(payment: { invoice: string; amount: number }) {
  return { reference: payment.invoice };
}

const { credential } = await post<{ credential: string }>("runs", token, start);

async function bare(input: Parameters<typeof pay>[0]) {
  const attempt = { proposal: { action: "pay", arguments: input }, claim: true };
  const { permit } = await post<{ permit: { id: string } }>("attempts", credential, attempt);
  const result = pay(input);
  await post(`permits/${permit.id}/receipt`, credential, { status: "SUCCEEDED", result });
  return result;
}

// A framework passes a signal with each call.
const options = { abortSignal: new AbortController().signal };
const { execute } = new Andon().run(start).gateTools({ pay: { execute: pay } }).pay;
const wrapped = (input: Parameters<typeof pay>[0]) => execute(input, options);

async function time(call: (input: Parameters<typeof pay>[0]) => Promise<unknown>) {
  const [began, usage] = [performance.now(), process.cpuUsage()];
  const result = await call({ invoice: crypto.randomUUID(), amount: 250 });
  if (typeof result === "string") throw new Error(result);
  const { user, system } = process.cpuUsage(usage);
  return { clock: performance.now() - began, cpu: (user + system) / 1000 };
}

const rounds: Record<"bare" | "wrapped", { clock: number; cpu: number }>[] = [];
for (let round = 0; round < Number(process.argv[2]); round++) {
  // Whichever goes first pays for what the other left behind, so they alternate.
  rounds.push(
    round % 2
      ? { bare: await time(bare), wrapped: await time(wrapped) }
      : { wrapped: await time(wrapped), bare: await time(bare) },
  );
}

function median(pick: (round: (typeof rounds)[number]) => number) {
  return rounds.map(pick).sort((a, b) => a - b)[rounds.length >> 1];
}

console.log(
  JSON.stringify({
    bare: median(({ bare }) => bare.clock),
    added: median(({ bare, wrapped }) => wrapped.clock - bare.clock),
    addedCpu: median(({ bare, wrapped }) => wrapped.cpu - bare.cpu),
  }),
);
