// Drives the server with graphql-sse, in its "distinct connections" mode.

import assert from "node:assert/strict";
import { test } from "node:test";
import { NetworkError, createClient } from "graphql-sse";
import { assertCode, cardFeed, checkResume } from "./feed.js";
import { authorization, url } from "./target.js";

const options = { timeout: 60_000 };

/**
 * @param {import("node:test").TestContext} t
 * @param {string} authorization
 */
function connect(t, authorization) {
  const client = createClient({ url, headers: { authorization }, retryAttempts: 0 });
  t.after(() => client.dispose());
  return client;
}

test("a feed resumes by cursor with no gap or repeat", options, (t) => checkResume(() => connect(t, authorization)));

test("a malformed cursor is an error with a code, and the stream's last event", options, async (t) => {
  const feed = connect(t, authorization).iterate(cardFeed(null, "not a cursor"));
  assertCode((await feed.next()).value?.errors, "INVALID_INPUT");
  assert.ok((await feed.next()).done);
});

test("a bad token gets 401", options, async (t) => {
  await assert.rejects(connect(t, "Bearer wrong").iterate(cardFeed(null, null)).next(), (error) => {
    assert.ok(error instanceof NetworkError);
    assert.equal(error.response?.status, 401);
    return true;
  });
});
