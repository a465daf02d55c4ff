import { randomUUID } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Process } from "./process";

interface Options {
  /** More of the configuration file. */
  settings?: object;
  env?: Record<string, string>;
  ownerToken?: string;
}

/** `andon serve` on a folder of its own, and its API. */
export class Server {
  readonly ownerToken: string;
  url = "http://127.0.0.1:0";
  readonly #env: Record<string, string>;
  #process?: Process;

  constructor(
    readonly folder: string,
    modelUrl: string,
    { settings, env, ownerToken = randomUUID() }: Options = {},
  ) {
    this.ownerToken = ownerToken;
    this.#env = { ...env, HOME: folder, ANDON_OWNER_TOKEN: ownerToken };
    mkdirSync(folder, { recursive: true });
    const providers = { local: { api: "openai-chat", baseUrl: modelUrl } };
    const models = { "local/judge": { maxInputTokens: 8000, pricePerMillion: { input: 1.25, output: 10 } } };
    writeFileSync(
      join(folder, "config.json"),
      JSON.stringify({ providers, models, readableEvidence: true, ...settings }),
    );
  }

  /** Starts it, at the address that it had before if it has run. */
  async start() {
    const flags = [
      "--listen",
      new URL(this.url).host,
      "--data",
      this.folder,
      "--config",
      join(this.folder, "config.json"),
    ];
    this.#process = new Process(["serve", ...flags], this.#env);
    this.url = await this.#process.printed(/listening on (\S+)\n/);
  }

  async kill() {
    await this.#process?.stop("SIGKILL");
  }

  async post<Reply>(path: string, body: object, token: string = this.ownerToken): Promise<Reply> {
    const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
    const response = await fetch(this.url + path, { method: "POST", headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok || text.startsWith('{"errors"')) throw new Error(`${path}: ${text}`);
    return JSON.parse(text) as Reply;
  }

  async query<Data>(query: string, variables = {}, token?: string): Promise<Data> {
    return (await this.post<{ data: Data }>("/graphql", { query, variables }, token)).data;
  }

  /** Calls a mutation whose input type is named for it, as most are. */
  async mutate<Payload>(name: string, input: object, selection = "__typename", token?: string): Promise<Payload> {
    const type = `${name.charAt(0).toUpperCase()}${name.slice(1)}Input`;
    const query = `mutation($input: ${type}!) { payload: ${name}(input: $input) { ${selection} } }`;
    return (await this.query<{ payload: Payload }>(query, { input }, token)).payload;
  }
}
