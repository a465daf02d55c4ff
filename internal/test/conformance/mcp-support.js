// What the checks of MCP share: a person's side of the API, and reading a tool's result.

import assert from "node:assert/strict";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { authorization, url } from "./target.js";

export const server = new URL("/", url);

/**
 * Runs an operation as the owner.
 * @template T
 * @param {string} query
 * @param {Record<string, string>} variables
 * @returns {Promise<T>}
 */
export async function asOwner(query, variables) {
  const headers = { authorization, "content-type": "application/json" };
  const response = await fetch(url, { method: "POST", headers, body: JSON.stringify({ query, variables }) });
  const { data, errors } = /** @type {{data: T, errors?: unknown}} */ (await response.json());
  assert.equal(errors, undefined);
  return data;
}

/**
 * Applies a factory, and returns a worker token for it.
 * @param {string} name
 * @param {string} definition
 */
export async function workerOf(name, definition) {
  /** @type {{tokenCreate: {secret: string}}} */
  const { tokenCreate } = await asOwner(
    `mutation ($name: String!, $definition: String!) {
      factoryApply(input: {definition: $definition}) { __typename }
      tokenCreate(input: {name: $name, role: WORKER, factories: [$name]}) { secret }
    }`,
    { name, definition },
  );
  return tokenCreate.secret;
}

/**
 * Approves the action that a factory's one paused run holds, and returns it.
 * @param {string} factory
 */
export async function approveHeld(factory) {
  /** @type {{runs: {nodes: {id: string, heldProposal: {action: string, arguments: object, actionDigest: string}}[]}}} */
  const { runs } = await asOwner(
    `query ($factory: String!) {
      runs(filter: {factory: $factory, status: [PAUSED]}) { nodes { id heldProposal { action arguments actionDigest } } }
    }`,
    { factory },
  );
  const [run, ...others] = runs.nodes;
  assert.ok(run && others.length === 0);
  await asOwner(`mutation ($id: ID!, $digest: String!) { runApprove(input: {runId: $id, actionDigest: $digest}) { __typename } }`, {
    id: run.id,
    digest: run.heldProposal.actionDigest,
  });
  return run.heldProposal;
}

/** @param {unknown} result */
export function textOf(result) {
  return CallToolResultSchema.parse(result)
    .content.map((part) => (part.type === "text" ? part.text : ""))
    .join("\n");
}
