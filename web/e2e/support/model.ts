import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

/** A provider that speaks the Chat API on loopback, and whose model passes every decision up. */
export async function startModel() {
  const model = {
    url: "",
    reason: "The failure is in a dependency, and no retry here can mend that.",
    /** What it answers in place of a decision, such as a plan. */
    output: undefined as object | undefined,
    /** What happens while it thinks. */
    meanwhile: (): Promise<unknown> => Promise.resolve(),
    stop: () => server.close(),
  };
  const server = createServer((request, response) => {
    const content = JSON.stringify(
      model.output ?? { action: "ESCALATE", destination: null, guidance: null, reason: model.reason },
    );
    request.resume();
    const reply = JSON.stringify({
      id: "chatcmpl-1",
      object: "chat.completion",
      choices: [{ index: 0, finish_reason: "stop", message: { role: "assistant", content } }],
      usage: { prompt_tokens: 910, completion_tokens: 42, total_tokens: 952 },
    });
    void model.meanwhile().then(() => response.setHeader("Content-Type", "application/json").end(reply));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  model.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return model;
}
