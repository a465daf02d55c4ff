import { getOperationAST, OperationTypeNode, parse } from "graphql";
import { createClient } from "graphql-ws";
import { useEffect, useRef, useState } from "react";
import { socketUrl } from "../api/feeds";
import { formatJson, parseExactly } from "../api/json";
import { post } from "../api/request";

const eventsKept = 50;

export interface Operation {
  /** The reply, or a subscription's latest events, the newest first. */
  output: string;
  running: boolean;
  run: (query: string, variables: string) => void;
  stop: () => void;
}

/** Runs what the user wrote, one operation at a time. */
export function useOperation(): Operation {
  const [replies, setReplies] = useState<unknown[]>([]);
  const [running, setRunning] = useState(false);
  const current = useRef<AbortController>(null);
  useEffect(() => () => current.current?.abort(), []);

  async function execute(query: string, variables: Record<string, unknown>, signal: AbortSignal) {
    if (getOperationAST(parse(query))?.operation !== OperationTypeNode.SUBSCRIPTION) {
      const reply = await post(query, variables);
      if (!signal.aborted) setReplies([reply]);
      return;
    }
    const events = createClient({ url: socketUrl(), retryAttempts: 0 }).iterate({ query, variables });
    signal.addEventListener("abort", () => void events.return?.());
    for await (const event of events) setReplies((earlier) => [event, ...earlier].slice(0, eventsKept));
  }

  function stop() {
    current.current?.abort();
    setRunning(false);
  }

  async function run(query: string, variables: string) {
    stop();
    const { signal } = (current.current = new AbortController());
    setReplies([]);
    setRunning(true);
    try {
      await execute(query, parseExactly(variables.trim() || "{}") as Record<string, unknown>, signal);
    } catch (error) {
      const errors: unknown = Array.isArray(error)
        ? error
        : [{ message: error instanceof Error ? error.message : "The connection was lost." }];
      if (!signal.aborted) setReplies((earlier) => [{ errors }, ...earlier]);
    }
    if (!signal.aborted) setRunning(false);
  }

  return {
    output: replies.map(formatJson).join("\n"),
    running,
    run: (query, variables) => void run(query, variables),
    stop,
  };
}
