// Drives `andon mcp`, in front of the reference filesystem server, with the TypeScript SDK's client.
// The command andon must be on the PATH.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdir, mkdtemp, readFile, readdir, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { approveHeld, asOwner, server, textOf, workerOf } from "./mcp-support.js";

const options = { timeout: 120_000 };

const definition = `
format: 1
name: notes
policies:
  files:
    onDeny: reject
    actions:
      read_text_file: {effect: read}
      write_file: {effect: write}
      edit_file: {effect: write}
    rules:
      - deny: path(arguments.path).within(workspace + "/private")
        reason: That folder is private.
      - allow: action == "read_text_file"
      - ask: action != "read_text_file"
`;

const root = await realpath(await mkdtemp(join(tmpdir(), "andon-notes-")));
const [list, diary] = [join(root, "list.txt"), join(root, "private", "diary.txt")];
await mkdir(join(root, "private"));
await writeFile(list, "milk");
await writeFile(diary, "dear diary");

const filesystem = [process.execPath, fileURLToPath(import.meta.resolve("@modelcontextprotocol/server-filesystem/dist/index.js")), root];
const client = new Client({ name: "conformance", version: "1" });
await client.connect(
  new StdioClientTransport({
    command: "andon",
    args: ["mcp", "--factory", "notes", "--policy", "files", "--workspace", root, "--", ...filesystem],
    env: { ANDON_SERVER: server.href, ANDON_TOKEN: await workerOf("notes", definition) },
  }),
);
after(async () => {
  await client.close();
  await rm(root, { recursive: true });
});

test("the tools are those that the policy has", options, async () => {
  const { tools } = await client.listTools();
  assert.deepEqual(tools.map((tool) => tool.name).sort(), ["edit_file", "read_text_file", "write_file"]);
  await assert.rejects(client.callTool({ name: "move_file", arguments: { source: diary, destination: list } }), /does not list it/);
});

test("a read passes", options, async () => {
  assert.equal(textOf(await client.callTool({ name: "read_text_file", arguments: { path: list } })), "milk");
});

test("a denied path is untouched", options, async () => {
  for (const path of [diary, `${root}/public/../private/new.txt`]) {
    for (const call of [
      { name: "write_file", arguments: { path, content: "gone" } },
      { name: "read_text_file", arguments: { path } },
    ]) {
      const result = await client.callTool(call);
      assert.ok(result.isError);
      assert.match(textOf(result), /That folder is private/);
    }
  }
  assert.deepEqual(await readdir(join(root, "private")), ["diary.txt"]);
  assert.equal(await readFile(diary, "utf8"), "dear diary");
});

test("a write waits for approval, and then happens once", options, async () => {
  // Were this edit made twice, the file would show it.
  const edit = { path: list, edits: [{ oldText: "milk", newText: "milk, eggs" }] };
  let written;
  await new Promise((waiting, failed) => {
    written = client.callTool({ name: "edit_file", arguments: edit }, undefined, {
      resetTimeoutOnProgress: true,
      onprogress: ({ message }) => message?.startsWith("Waiting for a person") && waiting(message),
    });
    written.then((early) => failed(new Error(`the write did not wait: ${textOf(early)}`)), failed);
  });
  assert.equal(await readFile(list, "utf8"), "milk");

  assert.deepEqual((await approveHeld("notes")).arguments, edit);
  assert.match(textOf(await written), /\+milk, eggs/);
  assert.equal(await readFile(list, "utf8"), "milk, eggs");

  /** @type {{runs: {nodes: {attempts: {nodes: {permit: {effect: string, outcome: string} | null}[]}}[]}}} */
  const { runs } = await asOwner(`{ runs(filter: {factory: "notes"}, first: 2) { nodes { attempts { nodes { permit { effect outcome } } } } } }`, {});
  assert.deepEqual(
    runs.nodes.flatMap((run) => run.attempts.nodes.flatMap(({ permit }) => (permit ? `${permit.effect} ${permit.outcome}` : []))),
    ["READ SUCCEEDED", "WRITE SUCCEEDED"],
  );
});

test("the drafted catalog is valid, and has a schema for every tool", options, () => {
  const draft = execFileSync("andon", ["mcp", "catalog", "--", ...filesystem], { encoding: "utf8" });
  execFileSync("andon", ["validate", "-"], { input: draft });
  assert.match(draft, /"read_text_file":\n +effect: write # The server says that it only reads/);
  assert.equal(draft.match(/^ +arguments: /gm)?.length, draft.match(/^ +effect: /gm)?.length);
});
