// Verifies the server's evidence with jose, and with nothing of Andon's.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { compactVerify, createRemoteJWKSet } from "jose";
import { authorization, url } from "./target.js";

/** @typedef {{events: string[], head: string, disclosures: Record<string, string>}} Export */

const keys = createRemoteJWKSet(new URL("/.well-known/jwks.json", url));

/** @param {string} text */
const sha256 = (text) => createHash("sha256").update(text);

/**
 * @param {string} jws
 * @param {string} [typ]
 */
async function open(jws, typ) {
  const { payload, protectedHeader } = await compactVerify(jws, keys, { algorithms: ["EdDSA"] });
  assert.equal(protectedHeader.typ, typ);
  return JSON.parse(new TextDecoder().decode(payload));
}

/** @param {Export} exported */
async function verify({ events, head, disclosures }) {
  const { subject, count, last } = await open(head, "andon-head");
  let link = "";
  for (const [i, jws] of events.entries()) {
    const event = await open(jws);
    assert.deepEqual([event.v, event.subject, event.seq, event.prev], [1, subject, i + 1, link]);
    link = sha256(jws).digest("base64url");
  }
  assert.deepEqual([events.length, link], [count, last]);
  for (const [digest, text] of Object.entries(disclosures)) {
    assert.equal(sha256(text).digest("hex"), digest);
  }
}

const period = new URL("/api/v1/owner/evidence?since=2000-01-01T00:00:00Z&disclose=true", url);
const response = await fetch(period, { headers: { authorization } });
const { exports } = /** @type {{exports: Export[]}} */ (await response.json());
const long = exports.find(({ events }) => events.length > 2);

test("every export verifies", async () => {
  assert.ok(exports.some(({ disclosures }) => Object.keys(disclosures).length > 0));
  await Promise.all(exports.map(verify));
});

test("no export verifies once it has been tampered with", async () => {
  assert.ok(long);
  const [first = "", second = "", ...rest] = long.events;
  for (const events of [
    [first.replace(".e", ".f"), second, ...rest],
    [first, ...rest],
    [first, first, second, ...rest],
    [second, first, ...rest],
    long.events.slice(0, -2),
  ]) {
    await assert.rejects(verify({ ...long, events }));
  }
});
