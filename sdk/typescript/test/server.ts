// A stand-in for fetch, for the faults and inputs that the shared scenarios cannot ask of a real server.

import { Andon, type RunOptions } from "../src/index.js";

export interface Sent {
  /** A route's last word, or an operation's name. */
  name: string;
  body: Record<string, unknown>;
  init: RequestInit;
}

type Answer = (sent: Sent) => object | Promise<object>;

export function permitted() {
  return { verdict: "PERMITTED", permit: { id: "permit_1", claimed: true }, startWithinMs: 60_000 };
}

const usual: Record<string, Answer> = {
  runs: () => ({ run: { id: "run_1" }, credential: "first" }),
  attempts: permitted,
  receipt: () => ({}),
};

export function standIn(answers: Record<string, Answer> = {}, options: Partial<RunOptions> = {}, patienceMs = 0) {
  const sent: Sent[] = [];
  const andon = new Andon({
    token: "token",
    patienceMs,
    async fetch(url, init = {}) {
      const body = JSON.parse(init.body as string) as Record<string, unknown>;
      const name =
        /(?:query|mutation|subscription) (\w+)/.exec(String(body.query))?.[1] ?? (url as string).replace(/.*\//, "");
      const request = { name, body, init };
      sent.push(request);
      const answer = await (answers[name] ?? usual[name])?.(request);
      return answer instanceof Response ? answer : Response.json(answer);
    },
  });
  const run = andon.run({ factory: "shop", policy: "refunds", task: "Refund", ...options });
  return { andon, run, sent, bodies: (name: string) => sent.filter((one) => one.name === name).map((one) => one.body) };
}

export function refusal(code: string): Response {
  return Response.json({ errors: [{ message: code, extensions: { code } }] });
}

export function aborted(signal: AbortSignal | null | undefined): Promise<never> {
  return new Promise((_, reject) => signal?.addEventListener("abort", () => reject(signal.reason as Error)));
}
