// Drives the server with graphql-ws, the reference client of graphql-transport-ws.

import assert from "node:assert/strict";
import { test } from "node:test";
import { CloseCode, createClient } from "graphql-ws";
import WebSocket from "ws";
import { assertCode, cardFeed, checkResume } from "./feed.js";
import { authorization, url } from "./target.js";

const options = { timeout: 60_000 };

/**
 * @param {import("node:test").TestContext} t
 * @param {string} authorization
 */
function connect(t, authorization) {
  const client = createClient({
    url: url.replace(/^http/, "ws"),
    webSocketImpl: WebSocket,
    connectionParams: { authorization },
    lazy: false, // One socket carries all of a client's operations.
    onNonLazyError: () => {}, // The operations report the same error.
    retryAttempts: 0,
  });
  t.after(() => client.terminate());
  return client;
}

test("a feed resumes by cursor with no gap or repeat", options, (t) => checkResume(() => connect(t, authorization)));

test("a malformed cursor is an error with a code", options, async (t) => {
  await assert.rejects(connect(t, authorization).iterate(cardFeed(null, "not a cursor")).next(), (errors) => {
    assertCode(errors, "INVALID_INPUT");
    return true;
  });
});

test("a bad token closes the socket with 4403", options, async (t) => {
  await assert.rejects(connect(t, "Bearer wrong").iterate(cardFeed(null, null)).next(), { code: CloseCode.Forbidden });
});
