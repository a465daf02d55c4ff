// Settles a support ticket by refunding orders.

import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, stepCountIs, tool } from "ai";
import { Andon } from "andon";
import { z } from "zod";

const env = z
  .object({ OPENAI_BASE_URL: z.url(), OPENAI_API_KEY: z.string(), MODEL: z.string(), BANK_URL: z.url(), TICKET: z.string() })
  .parse(process.env);
const provider = createOpenAICompatible({ name: "openai", baseURL: env.OPENAI_BASE_URL, apiKey: env.OPENAI_API_KEY });
const task = `Settle ticket ${env.TICKET}`;
const run = new Andon().run({ factory: "shop", policy: "refunds", task, key: env.TICKET });

const refund = tool({
  description: "Refund an order.",
  inputSchema: z.object({ order: z.string(), amount: z.int() }),
  async execute(input, { abortSignal }) {
    const response = await fetch(`${env.BANK_URL}/refunds`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(input),
      signal: abortSignal,
    });
    if (!response.ok) throw new Error(`the bank answered ${response.statusText}`);
    return response.text();
  },
});

const { text } = await generateText({
  model: provider(env.MODEL),
  prompt: `${task}.`,
  tools: run.gateTools({ refund }),
  stopWhen: stepCountIs(10),
});
await run.complete();
console.log(text);
