import { createParser } from "eventsource-parser";
import { isTemporary, Unreachable } from "./errors.js";
import { GetFeedCursor } from "./generated/operations.js";
import { dataOf, type Operation, type Reply, textOf } from "./graphql.js";
import { Backoff } from "./time.js";
import type { Transport } from "./transport.js";

/** The server pings three times within this time. */
const silenceMs = 45_000;

/** The result of a subscription that selects its events' `cursor`. */
export type FeedResult = Record<string, { cursor: string }>;

export interface WatchOptions {
  /** The cursor of the last event that was handled. Without it, the feed starts from now. */
  after?: string | null;
  signal?: AbortSignal;
  /** Is told why a connection was lost, before the next is tried. */
  onDisconnect?: (error: unknown) => void;
}

export async function* watch<Result extends FeedResult>(
  transport: Transport,
  feed: Operation<Result, never>,
  { after, signal, onDisconnect, ...variables }: WatchOptions,
): AsyncGenerator<Result[keyof Result], void> {
  const query = textOf(feed);
  const unresumable = "to be resumed, a subscription must take $after and select its events' cursor";
  if (!/\$after\b/.test(query)) throw new TypeError(unresumable);
  // Without a cursor, what happened during a disconnect before the first event would be lost.
  after ??= (await transport.query(GetFeedCursor, {}, { signal })).feedCursor;

  let backoff: Backoff | undefined;
  for (;;) {
    const replies: string[] = [];
    const parser = createParser({ onEvent: ({ event, data }) => event === "next" && replies.push(data) });
    let connected = false;
    try {
      for await (const text of transport.stream(query, { ...variables, after }, { signal, timeoutMs: silenceMs })) {
        connected = true;
        backoff ??= new Backoff();
        parser.feed(text);
        for (const reply of replies.splice(0)) {
          signal?.throwIfAborted();
          const [event] = Object.values(dataOf(JSON.parse(reply) as Reply<Result>));
          if (!event?.cursor) throw new TypeError(unresumable);
          after = event.cursor;
          backoff = new Backoff();
          yield event as Result[keyof Result];
        }
      }
      throw new Unreachable(transport.server, "the server ended the feed");
    } catch (error) {
      // A first connection that fails is more likely a wrong address than an outage.
      if (!backoff || !isTemporary(error)) throw error;
      if (connected) onDisconnect?.(error);
      await backoff.wait(signal);
    }
  }
}
