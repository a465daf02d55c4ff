import { AndonError, Unreachable } from "./errors.js";
import type { paths } from "./generated/rest.js";
import { dataOf, firstError, type Operation, type Reply, textOf } from "./graphql.js";
import { onAbort } from "./time.js";

/** This outlasts the server's longest poll, which is a minute. */
const requestTimeoutMs = 90_000;

type Json<Message> = Message extends { content: { "application/json": infer Body } } ? Body : never;
export type RequestBody<Path extends keyof paths> = Json<paths[Path]["post"]["requestBody"]>;
export type ResponseBody<Path extends keyof paths> = Json<paths[Path]["post"]["responses"][200]>;

export interface RequestOptions {
  /** A run's credential, to send in place of the client's token. */
  bearer?: string;
  /** The `{id}` of a route. */
  id?: string;
  idempotencyKey?: string;
  signal?: AbortSignal;
  timeoutMs?: number;
}

/** Sends each request once, and turns each refusal into an {@link AndonError}. */
export class Transport {
  readonly server: string;
  readonly #token: string | undefined;

  constructor(
    server: string,
    token: string | undefined,
    /** How long a request that is safe to repeat is sent again while the server does not answer. */
    readonly patienceMs: number,
    readonly fetch: typeof globalThis.fetch,
  ) {
    const url = URL.canParse(server) ? new URL(server) : undefined;
    if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash) {
      throw new TypeError("the server's address must look like http://HOST:PORT or https://HOST");
    }
    if (token && /[^ -~]/.test(token)) {
      throw new TypeError("the token holds a line break or another character that no header can; copy it again");
    }
    this.server = url.href.replace(/\/$/, "");
    this.#token = token;
  }

  post<Path extends keyof paths>(path: Path, body: RequestBody<Path>, options: RequestOptions) {
    const route = "/api/v1" + path.replace("{id}", encodeURIComponent(options.id ?? ""));
    return this.#exchange<ResponseBody<Path>>(route, JSON.stringify(body), options);
  }

  async query<Result, Variables>(
    operation: Operation<Result, Variables>,
    variables: Variables | undefined,
    options: RequestOptions,
  ): Promise<Result> {
    const body = JSON.stringify({ query: textOf(operation), variables });
    return dataOf(await this.#exchange<Reply<Result>>("/graphql", body, options));
  }

  /** Yields a subscription's events as raw text. A connection that is silent for `timeoutMs` is taken for dead. */
  async *stream(query: string, variables: unknown, options: RequestOptions): AsyncGenerator<string, void> {
    const request = this.#request("/graphql", JSON.stringify({ query, variables }), "text/event-stream", options);
    const connection = new Connection(this.server, options);
    try {
      const response = await connection.step(() => this.fetch(request.url, { ...request, signal: connection.signal }));
      if (!response.ok || !response.body || !response.headers.get("content-type")?.startsWith("text/event-stream")) {
        throw this.#refusal(response.status, await connection.step(() => response.text()));
      }
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      for (;;) {
        const chunk = await connection.step(() => reader.read());
        if (chunk.done) return;
        yield chunk.value;
      }
    } finally {
      connection.close();
    }
  }

  async #exchange<T>(route: string, body: string, options: RequestOptions): Promise<T> {
    const request = this.#request(route, body, "application/json", options);
    const connection = new Connection(this.server, options);
    const { ok, status, text } = await connection.step(async () => {
      const response = await this.fetch(request.url, { ...request, signal: connection.signal });
      return { ok: response.ok, status: response.status, text: await response.text() };
    });
    const reply = ok && parseObject(text);
    if (!reply) throw this.#refusal(status, text);
    return reply as T;
  }

  #request(route: string, body: string, accept: string, { bearer = this.#token, idempotencyKey }: RequestOptions) {
    if (!bearer) throw new TypeError("there is no token; set ANDON_TOKEN, or pass one to new Andon({ token })");
    const headers: Record<string, string> = {
      authorization: `Bearer ${bearer}`,
      "content-type": "application/json",
      accept,
    };
    if (idempotencyKey) headers["idempotency-key"] = idempotencyKey;
    // A token goes to the address that it was given for, and nowhere else.
    return { url: this.server + route, method: "POST", headers, body, redirect: "manual" as const };
  }

  /** Reads a failed response, which holds GraphQL errors, a REST problem or, from a proxy, neither. */
  #refusal(status: number, text: string): AndonError {
    const body = parseObject(text) ?? {};
    if (typeof body.code === "string" && typeof body.detail === "string")
      return new AndonError(body.detail, body.code, body);
    const error = firstError(body);
    if (error?.code) return error;
    const code = status >= 500 ? "UNAVAILABLE" : { 413: "LIMIT_EXCEEDED", 429: "RATE_LIMITED" }[status];
    return new AndonError(`${this.server} answered ${status}, and not as an Andon server does`, code);
  }
}

/** Ends a request when its caller gives up, or when a step of it takes too long. */
class Connection {
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;

  constructor(
    readonly server: string,
    readonly options: RequestOptions,
  ) {}

  async step<T>(work: () => Promise<T>): Promise<T> {
    const { signal, timeoutMs = requestTimeoutMs } = this.options;
    const timer = setTimeout(() => this.#controller.abort(new Error(`no answer within ${timeoutMs} ms`)), timeoutMs);
    const release = onAbort(signal, () => this.close());
    try {
      return await work();
    } catch (error) {
      signal?.throwIfAborted();
      throw new Unreachable(this.server, error);
    } finally {
      clearTimeout(timer);
      release();
    }
  }

  close(): void {
    this.#controller.abort();
  }
}

function parseObject(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return value && typeof value === "object" ? (value as Record<string, unknown>) : undefined;
  } catch {
    return undefined;
  }
}
