// Drives /mcp with the TypeScript SDK's client.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { approveHeld, server, textOf, workerOf } from "./mcp-support.js";

const options = { timeout: 60_000 };

const definition = `
format: 1
name: till
policies:
  payments:
    mode: exact
    actions: {pay: {effect: transaction, once: arguments.invoice}}
    rules: [{allow: "true"}]
`;

/**
 * @param {import("node:test").TestContext} t
 * @param {string} token
 */
async function connect(t, token) {
  const client = new Client({ name: "conformance", version: "1" });
  t.after(() => client.close());
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", server), { requestInit }));
  return client;
}

test("an agent pays once, after approval", options, async (t) => {
  const client = await connect(t, await workerOf("till", definition));
  /**
   * @param {string} name
   * @param {Record<string, unknown>} args
   */
  const use = async (name, args) => JSON.parse(textOf(await client.callTool({ name, arguments: args })));
  assert.equal((await client.listTools()).tools.length, 10);

  const started = await use("start", { factory: "till", policy: "payments", task: "Pay invoice 7" });
  const pay = { action: "pay", arguments: { invoice: "7" } };
  assert.equal((await use("propose", { ...pay, credential: started.credential })).verdict, "STOPPED");

  const attaching = use("attach", { runId: started.run.id, waitSeconds: 50 });
  await approveHeld("till");
  const { credential } = await attaching;
  const { permit } = await use("propose", { ...pay, credential });
  assert.ok((await use("claim", { ...pay, permitId: permit.id, credential })).permit.claimed);
  assert.equal((await use("claim", { ...pay, permitId: permit.id, credential })).code, "PERMIT_INVALID");
  assert.equal((await use("receipt", { permitId: permit.id, status: "SUCCEEDED", credential })).permit.outcome, "SUCCEEDED");
  assert.equal((await use("propose", { ...pay, credential })).verdict, "REJECTED");
});

test("a bad token gets 401", options, (t) => assert.rejects(connect(t, "wrong"), { code: 401 }));
