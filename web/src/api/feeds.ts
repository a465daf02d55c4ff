import { createClient } from "graphql-ws";
import { useEffect, useState } from "react";
import { refresh } from "./cache";
import {
  CardFeedDocument,
  DecisionFeedDocument,
  FactoryFeedDocument,
  InboxFeedDocument,
  ScanAlertFeedDocument,
  StopContextFeedDocument,
  WorkOrderFeedDocument,
  type CardFeedSubscription,
} from "./generated/graphql";
import type { GraphQLRefusal } from "./request";

// Following runs would have every action write to the feed, for as long as anyone uses the dashboard.
const feeds = [
  DecisionFeedDocument,
  StopContextFeedDocument,
  ScanAlertFeedDocument,
  CardFeedDocument,
  InboxFeedDocument,
  WorkOrderFeedDocument,
  FactoryFeedDocument,
];

const restBetweenReadsMs = 300;
const longestRetryMs = 5_000;
const pingEveryMs = 10_000;
/** Some changes, such as one to a token, are in no feed. */
const readUnpromptedEveryMs = 30_000;
const forbidden = 4403;

export const socketUrl = (): string => `${location.origin.replace(/^http/, "ws")}/graphql`;

const wait = (ms: number) => new Promise<void>((resolve) => setTimeout(resolve, ms));

/** Returns a function that refreshes the screen. However often it is called, one read runs at a time and one follows the last call. */
function pacedRefresh(): () => void {
  let [reading, changed] = [false, false];
  async function read() {
    reading = true;
    while (changed) {
      changed = false;
      await refresh();
      await wait(restBetweenReadsMs);
    }
    reading = false;
  }
  return () => {
    changed = true;
    if (!reading) void read();
  };
}

/** Follows the feeds from a cursor, through lost connections, until the returned function is called. */
function follow(cursor: string, setConnected: (connected: boolean) => void): () => void {
  const changed = pacedRefresh();
  let following = true;
  let pongDue: ReturnType<typeof setTimeout> | undefined;
  const socket = createClient({
    url: socketUrl(),
    retryAttempts: Infinity,
    shouldRetry: () => true,
    retryWait: (retries) => wait(Math.min(250 * 2 ** retries, longestRetryMs) * (0.5 + Math.random() / 2)),
    keepAlive: pingEveryMs,
    on: {
      connected(_socket, _payload, wasRetry) {
        setConnected(true);
        if (wasRetry) changed(); // Reads may have failed meanwhile, and tokens have no feed.
      },
      closed(event) {
        clearTimeout(pongDue);
        if (following) setConnected(false);
        if ((event as CloseEvent).code === forbidden) changed(); // A read finds out whether the session has ended.
      },
      // A phone that changed networks is not told that its socket is dead.
      ping(received) {
        if (!received) pongDue = setTimeout(() => socket.terminate(), pingEveryMs);
      },
      pong(received) {
        if (received) clearTimeout(pongDue);
      },
    },
  });

  // The client sends the variables anew when it reconnects, so each feed resumes from its own last event.
  function subscribe(query: string, variables: { after: string | null }) {
    if (!following) return;
    socket.subscribe<CardFeedSubscription>(
      { query, variables },
      {
        next({ data }) {
          variables.after = data?.event.cursor ?? variables.after;
          changed();
        },
        error(error) {
          const expired = (error as Partial<GraphQLRefusal[]>)[0]?.extensions?.code === "CURSOR_EXPIRED";
          void wait(expired ? 0 : longestRetryMs).then(() => {
            subscribe(query, { after: expired ? null : variables.after });
            changed();
          });
        },
        complete: () => undefined,
      },
    );
  }
  for (const feed of feeds) subscribe(feed.toString(), { after: cursor });
  const unprompted = setInterval(() => document.hidden || changed(), readUnpromptedEveryMs);

  return () => {
    clearInterval(unprompted);
    following = false;
    Promise.resolve(socket.dispose()).catch(() => undefined); // It fails if it never connected.
  };
}

/** Keeps the screen current from a cursor on, and reports whether it can. */
export function useFeeds(cursor: string): boolean {
  const [connected, setConnected] = useState(true);
  useEffect(() => follow(cursor, setConnected), [cursor]);
  return connected;
}
