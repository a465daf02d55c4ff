import assert from "node:assert/strict";
import { test } from "node:test";
import { Webhook } from "standardwebhooks";
import { GetRun, WatchInbox } from "../src/generated/operations.js";
import { Andon, verifyWebhook } from "../src/index.js";
import { refusal, standIn } from "./server.js";

function events(...replies: object[]): Response {
  const text = replies.map((reply) => `event: next\ndata: ${JSON.stringify(reply)}\n\n`).join("");
  return new Response(`:\n\n${text}event: next\ndata: {"cut`, { headers: { "content-type": "text/event-stream" } });
}

const entry = (cursor: string) => ({ data: { inboxFeed: { cursor } } });
const failed = (code: string) => ({ errors: [{ message: code, extensions: { code } }] });

test("settings that cannot work are refused without showing a secret", () => {
  for (const server of ["127.0.0.1:7700", "ftp://127.0.0.1", "http://me:secret@127.0.0.1"]) {
    assert.throws(() => new Andon({ server }), {
      message: "the server's address must look like http://HOST:PORT or https://HOST",
    });
  }
  assert.throws(() => new Andon({ token: "secret\n" }), { message: /^the token holds a line break/ });
  for (const key of ["", " T-1", "T\n1"]) assert.throws(() => standIn({}, { key }), /a run's key must be/);
});

test("a query is typed, is sent once, and follows no redirect", async () => {
  const { andon, sent } = standIn({ GetRun: () => refusal("UNAVAILABLE"), Own: () => ({ data: { me: null } }) });
  // @ts-expect-error -- The ID is required.
  await assert.rejects(andon.query(GetRun), { name: "AndonError", code: "UNAVAILABLE" });
  assert.deepEqual(
    sent.map(({ init }) => init.redirect),
    ["manual"],
  );
  assert.deepEqual(await andon.query("query Own { me { name } }"), { me: null });
  await assert.rejects(andon.query({ kind: "Document" } as never), /an operation must be text/);
});

test("a feed goes on after its last whole event, until it is refused", async () => {
  const connections = [
    events(),
    events(entry("c1"), entry("c2")),
    events(failed("UNAVAILABLE")),
    events(entry("c3"), failed("CURSOR_EXPIRED")),
  ];
  const { andon, bodies } = standIn({
    GetFeedCursor: () => ({ data: { feedCursor: "c0" } }),
    WatchInbox: () => connections.shift() ?? assert.fail(),
  });
  const seen: string[] = [];
  await assert.rejects(
    async () => {
      for await (const { cursor } of andon.watch(WatchInbox, { factory: "shop" })) seen.push(cursor);
    },
    { code: "CURSOR_EXPIRED" },
  );
  assert.deepEqual(seen, ["c1", "c2", "c3"]);
  assert.deepEqual(
    bodies("WatchInbox").map((body) => body.variables),
    ["c0", "c0", "c2", "c2"].map((after) => ({ factory: "shop", after })),
  );
});

test("leaving a feed's loop closes its connection", async () => {
  const { andon, sent } = standIn({ WatchInbox: () => events(entry("c1")) });
  for await (const { cursor } of andon.watch(WatchInbox, { after: "c0" })) if (cursor === "c1") break;
  assert.equal(sent[0]?.init.signal?.aborted, true);
});

test("a subscription that could not be resumed is refused", async () => {
  const { andon } = standIn({ Own: () => events({ data: { inboxFeed: { change: "OPENED" } } }) });
  for (const text of [
    "subscription Own { inboxFeed { cursor } }",
    "subscription Own($after: FeedCursor) { inboxFeed(after: $after) { change } }",
  ]) {
    await assert.rejects(andon.watch(text, { after: "c0" }).next(), /must take \$after and select its events' cursor/);
  }
});

test("a webhook is believed only if the secret signed that body lately", () => {
  const secret = `whsec_${btoa("s".repeat(32))}`;
  const body = '{"type":"action.approved","data":{"id":"run_1"}}';
  const signed = (at: Date) => ({
    "webhook-id": "msg_1",
    "webhook-timestamp": String(Math.floor(at.getTime() / 1000)),
    "webhook-signature": new Webhook(secret).sign("msg_1", at, body),
  });
  const headers = signed(new Date());
  assert.equal(verifyWebhook(secret, body, headers).data.id, "run_1");
  assert.equal(verifyWebhook(secret, Buffer.from(body), new Headers(headers)).type, "action.approved");
  const refused = { code: "UNAUTHENTICATED" };
  assert.throws(() => verifyWebhook(secret, body.replace("run_1", "run_2"), headers), refused);
  assert.throws(() => verifyWebhook(`whsec_${btoa("t".repeat(32))}`, body, headers), refused);
  assert.throws(() => verifyWebhook(secret, body, signed(new Date(Date.now() - 3_600_000))), refused);
  assert.throws(() => verifyWebhook(secret, body, {}), refused);
  for (const empty of ["", "whsec_"]) assert.throws(() => verifyWebhook(empty, body, headers), /empty/);
});
