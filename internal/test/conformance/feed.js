// What any streaming client must be able to do with a feed, whatever its transport.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";

/**
 * The part that the graphql-ws and graphql-sse clients share.
 * @typedef {object} Client
 * @property {(request: Request) => AsyncIterableIterator<Result>} iterate
 * @property {() => void | Promise<void>} dispose
 *
 * @typedef {{ query: string, variables?: Record<string, unknown> }} Request
 * @typedef {{ data?: Record<string, unknown> | null, errors?: readonly unknown[] }} Result
 * @typedef {{ cursor: string, change: string, card: { title: string } }} CardEvent
 */

/**
 * Runs a query or mutation, which must succeed and then complete.
 * @param {Client} client
 * @param {Request} request
 */
async function execute(client, request) {
  const results = [];
  for await (const result of client.iterate(request)) {
    assert.equal(result.errors, undefined);
    results.push(result.data);
  }
  assert.equal(results.length, 1);
  assert.ok(results[0]);
  return results[0];
}

/**
 * Applies a factory under a new name, and returns the name.
 * @param {Client} client
 */
async function applyFactory(client) {
  const name = `conformance-${randomBytes(4).toString("hex")}`;
  const definition = `format: 1
name: ${name}
workflows:
  docs:
    intakes: [write]
    stations:
      write: {queue: writer, next: done}
`;
  await execute(client, {
    query: "mutation ($input: FactoryApplyInput!) { factoryApply(input: $input) { factory { name } } }",
    variables: { input: { definition } },
  });
  return name;
}

/**
 * Orders work that opens one card for each title.
 * @param {Client} client
 * @param {string} factory
 * @param {string[]} titles
 */
function order(client, factory, titles) {
  const items = titles.map((title) => ({ key: title, title, intake: "docs/write" }));
  return execute(client, {
    query: "mutation ($input: WorkOrderCreateInput!) { workOrderCreate(input: $input) { workOrder { id } } }",
    variables: { input: { factory, goal: "Write the manual", items } },
  });
}

/**
 * @param {string | null} factory
 * @param {unknown} after
 * @returns {Request}
 */
export function cardFeed(factory, after) {
  return {
    query: `subscription ($factory: String, $after: FeedCursor) {
      cardFeed(factory: $factory, after: $after) { cursor change card { title } }
    }`,
    variables: { factory, after },
  };
}

/**
 * Returns a feed's events, up to the one that opens the card with this title.
 * @param {Client} client
 * @param {Request} feed
 * @param {string} title
 */
async function readUntilOpened(client, feed, title) {
  const events = [];
  for await (const result of client.iterate(feed)) {
    assert.equal(result.errors, undefined);
    const event = /** @type {CardEvent} */ (result.data?.cardFeed);
    events.push(event);
    if (event.change === "OPENED" && event.card.title === title) {
      return events;
    }
  }
  assert.fail(`the feed completed before the card ${title} opened`);
}

/**
 * Follows a feed, disconnects while work goes on, and resumes from the last cursor.
 * @param {() => Client} connect
 */
export async function checkResume(connect) {
  const first = connect();
  const factory = await applyFactory(first);
  const { feedCursor } = await execute(first, { query: "{ feedCursor }" });
  const [before] = await Promise.all([
    readUntilOpened(first, cardFeed(factory, feedCursor), "b"),
    order(first, factory, ["a", "b", "c"]),
  ]);
  await first.dispose();

  const second = connect();
  await order(second, factory, ["d", "e"]);
  const [after] = await Promise.all([
    readUntilOpened(second, cardFeed(factory, before.at(-1)?.cursor), "f"),
    order(second, factory, ["f"]),
  ]);

  const events = [...before, ...after];
  const opened = events.filter((event) => event.change === "OPENED").map((event) => event.card.title);
  assert.deepEqual(opened, ["a", "b", "c", "d", "e", "f"]);
  assert.equal(new Set(events.map((event) => event.cursor)).size, events.length, "a cursor was repeated");
  const unbroken = await readUntilOpened(second, cardFeed(factory, feedCursor), "f");
  assert.deepEqual(events, unbroken);
}

/**
 * Checks that a list holds one GraphQL error, with this code.
 * @param {unknown} errors
 * @param {string} code
 */
export function assertCode(errors, code) {
  assert.ok(Array.isArray(errors), `expected GraphQL errors, not ${String(errors)}`);
  assert.deepEqual(
    errors.map((error) => error.extensions?.code),
    [code],
  );
}
