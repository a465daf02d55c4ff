// Prints each of a server's decisions as a line of JSON, and misses none when either side restarts.

import { setTimeout as sleep } from "node:timers/promises";
import type { FormattedExecutionResult, GraphQLFormattedError } from "graphql";
import { type Client, CloseCode, createClient } from "graphql-ws";
import WebSocket from "ws";
import { loadCursor, saveCursor } from "./cursor.js";
import { Decisions, type DecisionsSubscription, type DecisionsSubscriptionVariables, Now, type NowQuery } from "./generated.js";

/** A connection that does not answer a ping within this time is taken for dead. */
const pingMs = 15_000;
const reconnectMs = 1_000;
const temporaryCodes: unknown[] = ["UNAVAILABLE", "INTERNAL", "RATE_LIMITED"];

/** Your own work goes here. After a crash it may see its last event again. */
function handle({ change, decision }: DecisionsSubscription["decisionFeed"]): void {
  console.log(JSON.stringify({ change, ...decision }));
}

function connect(server: string, token: string): Client {
  let silence: NodeJS.Timeout | undefined;
  const stopWaiting = () => {
    clearTimeout(silence);
  };
  const client = createClient({
    url: `${server.replace(/^http/, "ws").replace(/\/$/, "")}/graphql`,
    webSocketImpl: WebSocket,
    connectionParams: { authorization: `Bearer ${token}` },
    // The library would subscribe again with the cursor that it started from.
    retryAttempts: 0,
    keepAlive: pingMs,
    on: {
      ping: (received) => {
        if (!received) {
          silence = setTimeout(() => {
            client.terminate();
          }, pingMs);
        }
      },
      pong: stopWaiting,
      closed: stopWaiting,
    },
  });
  return client;
}

/** Yields each result's data. Like the library, it throws an operation's errors as a list. */
async function* dataOf<Data>(results: AsyncIterable<FormattedExecutionResult<Data, unknown>>): AsyncIterable<Data> {
  for await (const { data, errors } of results) {
    if (errors || !data) {
      throw errors as unknown;
    }
    yield data;
  }
}

async function present(client: Client): Promise<string> {
  for await (const { feedCursor } of dataOf(client.iterate<NowQuery>({ query: Now }))) {
    return feedCursor;
  }
  throw new Error("the server gave no cursor");
}

async function follow(client: Client): Promise<void> {
  const variables: DecisionsSubscriptionVariables = { after: loadCursor() ?? saveCursor(await present(client)) };
  console.error(`following decisions after ${variables.after}`);
  for await (const { decisionFeed } of dataOf(client.iterate<DecisionsSubscription>({ query: Decisions, variables }))) {
    handle(decisionFeed);
    saveCursor(decisionFeed.cursor);
  }
}

/** Says why another try would be pointless, if it would. */
function whyFinal(failure: unknown): string | undefined {
  if (Array.isArray(failure)) {
    const [first] = failure as GraphQLFormattedError[];
    return temporaryCodes.includes(first?.extensions?.code) ? undefined : first?.message;
  }
  if (failure instanceof Error) {
    return failure.message; // This program's own. The socket fails with events.
  }
  return (failure as { code?: CloseCode }).code === CloseCode.Forbidden ? "the token is unknown, expired or revoked" : undefined;
}

async function main({ ANDON_SERVER: server, ANDON_TOKEN: token } = process.env): Promise<string> {
  if (!server || !token) {
    return "set ANDON_SERVER to the server's address, and ANDON_TOKEN to a viewer's token";
  }
  for (;;) {
    const reason = await follow(connect(server, token)).then(() => undefined, whyFinal);
    if (reason) {
      return reason;
    }
    console.error("no connection; trying again");
    await sleep(reconnectMs);
  }
}

console.error(await main());
process.exit(1);
