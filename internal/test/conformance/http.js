// Runs the audits of the GraphQL over HTTP specification. A "SHOULD" or "MAY" counts as a "MUST".

import assert from "node:assert/strict";
import { test } from "node:test";
import { serverAudits } from "graphql-http";
import { authorization, url } from "./target.js";

/**
 * @param {string | URL | Request} input
 * @param {RequestInit} [init]
 */
function fetchAsOwner(input, init) {
  const headers = new Headers(init?.headers);
  headers.set("authorization", authorization);
  return fetch(input, { ...init, headers });
}

const audits = serverAudits({ url, fetchFn: fetchAsOwner });
assert.notEqual(audits.length, 0);

for (const audit of audits) {
  test(`${audit.id} ${audit.name}`, async () => {
    const result = await audit.fn();
    if (result.status !== "ok") {
      assert.fail(`${result.reason}; the answer was ${result.response.status}`);
    }
  });
}
