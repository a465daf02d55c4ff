import { getOperationAST, Kind, OperationTypeNode, parse } from "graphql";
import { createClient } from "graphql-ws";
import { useEffect, useRef, useState } from "react";
import { refresh } from "../api/cache";
import { socketUrl } from "../api/feeds";
import { formatJson, parseExactly } from "../api/json";
import { post } from "../api/request";

const eventsKept = 50;

export interface Operation {
  /** The reply, or a subscription's latest events, the newest first. */
  output: string;
  /** The kind of operation that is under way. A mutation cannot be taken back, so it is neither stopped nor replaced. */
  running?: OperationTypeNode;
  run: (query: string, variables: string, operationName?: string) => void;
  stop: () => void;
}

/** Returns the names of a document's operations. One that is half-written has none. */
export function operationNames(query: string): string[] {
  try {
    return parse(query).definitions.flatMap(
      (each) => (each.kind === Kind.OPERATION_DEFINITION && each.name?.value) || [],
    );
  } catch {
    return [];
  }
}

/** Runs what the user wrote, one operation at a time. */
export function useOperation(): Operation {
  const [replies, setReplies] = useState<unknown[]>([]);
  const [running, setRunning] = useState<OperationTypeNode>();
  const mutating = useRef(false);
  const current = useRef<AbortController>(null);
  useEffect(() => () => current.current?.abort(), []);

  async function execute(
    query: string,
    variables: Record<string, unknown>,
    signal: AbortSignal,
    operationName?: string,
  ) {
    const kind = getOperationAST(parse(query), operationName)?.operation ?? OperationTypeNode.QUERY;
    setRunning(kind);
    if (kind !== OperationTypeNode.SUBSCRIPTION) {
      mutating.current = kind === OperationTypeNode.MUTATION;
      const reply = await post(query, variables, undefined, operationName);
      if (!signal.aborted) setReplies([reply]);
      if (kind === OperationTypeNode.MUTATION) void refresh();
      return;
    }
    const events = createClient({ url: socketUrl(), retryAttempts: 0 }).iterate({ query, variables, operationName });
    signal.addEventListener("abort", () => void events.return?.());
    for await (const event of events) setReplies((earlier) => [event, ...earlier].slice(0, eventsKept));
  }

  function stop() {
    current.current?.abort();
    setRunning(undefined);
  }

  async function run(query: string, variables: string, operationName?: string) {
    if (mutating.current) return;
    stop();
    const { signal } = (current.current = new AbortController());
    setReplies([]);
    try {
      await execute(query, parseExactly(variables.trim() || "{}") as Record<string, unknown>, signal, operationName);
    } catch (error) {
      const errors: unknown = Array.isArray(error)
        ? error
        : [{ message: error instanceof Error ? error.message : "The connection was lost." }];
      if (!signal.aborted) setReplies((earlier) => [{ errors }, ...earlier]);
    }
    if (signal.aborted) return;
    mutating.current = false;
    setRunning(undefined);
  }

  return {
    output: replies.map(formatJson).join("\n"),
    running,
    run: (...operation) => void run(...operation),
    stop,
  };
}
