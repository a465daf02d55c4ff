import { test as base, expect, type Page } from "@playwright/test";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startModel } from "./model";
import { startPostgres } from "./postgres";
import { Process } from "./process";
import { signInAs } from "./provider";
import { withReplicas } from "./replicas";
import { Server } from "./server";
import { definition, Shop } from "./shop";

export { expect };

export interface Options {
  /** Whether there are two replicas on PostgreSQL, in place of one server on SQLite. */
  replicated: boolean;
}

interface Fixtures {
  folder: string;
  model: Awaited<ReturnType<typeof startModel>>;
  demo: Process;
  /** Unless the test is replicated, these are one and the same server. */
  replicas: [Server, Server];
  /** The first replica, which the test's own requests go to. */
  server: Server;
  shop: Shop;
  /** Signs in at the second replica, as an owner unless a token is given, and shows a screen. */
  visit: (path: string, token?: string) => Promise<void>;
}

interface WorkerFixtures {
  /** Makes a database and returns its URL. The first call starts PostgreSQL. */
  newDatabase: () => Promise<string>;
}

/** Fails the test on a script error, a breach of the Content-Security-Policy, or a request to another host. */
export async function watched(page: Page, use: (page: Page) => Promise<void>) {
  const breaches: string[] = [];
  page.on("pageerror", (error) => breaches.push(error.message));
  page.on(
    "console",
    (line) => /Content.Security.Policy|Trusted ?(Type|HTML|Script)/i.test(line.text()) && breaches.push(line.text()),
  );
  page.on(
    "request",
    (request) => /^(http:\/\/127\.0\.0\.1:|data:|blob:)/.test(request.url()) || breaches.push(request.url()),
  );
  await use(page);
  expect(breaches).toEqual([]);
}

export const test = base.extend<Options & Fixtures, WorkerFixtures>({
  replicated: [false, { option: true }],
  page: ({ page }, use) => watched(page, use),
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from its pattern.
  async folder({}, use) {
    const folder = mkdtempSync(join(tmpdir(), "andon-dashboard-"));
    await use(folder);
    rmSync(folder, { recursive: true });
  },
  // eslint-disable-next-line no-empty-pattern -- As above.
  async model({}, use) {
    const model = await startModel();
    await use(model);
    model.stop();
  },
  async demo({ folder }, use) {
    const demo = new Process(["demo"], { HOME: folder });
    await use(demo);
    await demo.stop();
  },
  newDatabase: [
    // eslint-disable-next-line no-empty-pattern -- As above.
    async ({}, use) => {
      let postgres: Awaited<ReturnType<typeof startPostgres>> | undefined;
      await use(async () => (postgres ??= await startPostgres()).createDatabase());
      await postgres?.stop();
    },
    { scope: "worker" },
  ],
  async replicas({ replicated, folder, model, newDatabase }, use) {
    if (replicated) return withReplicas({ folder, modelUrl: model.url, databaseUrl: await newDatabase() }, use);
    const server = new Server(folder, model.url);
    await server.start();
    await use([server, server]);
    return server.kill();
  },
  server: ({ replicas }, use) => use(replicas[0]),
  async shop({ server }, use) {
    await server.mutate("factoryApply", { definition });
    await use(new Shop(server));
  },
  async visit({ page, replicated, replicas: [, server] }, use) {
    await use(async (path, token) => {
      await page.context().clearCookies();
      await page.goto(server.url + path);
      if (replicated && !token) return signInAs(page, "olga");
      await page.getByLabel("Token").fill(token ?? server.ownerToken);
      await page.getByRole("button", { name: "Sign in" }).click();
      return expect(page.getByRole("banner")).toBeVisible();
    });
  },
});

export const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });

export const entryOf = (page: Page, title: string) =>
  page
    .getByRole("list", { name: "Inbox" })
    .locator("> li")
    .filter({ has: page.getByRole("heading", { name: title }) });

/** The inbox opens the next entry as a settled one leaves, and a click that crossed with that would close it. */
export const movedOnFrom = (page: Page, title: string) => expect(entryOf(page, title)).toBeHidden();

export async function openEntry(page: Page, title: string) {
  const line = entryOf(page, title).getByRole("heading", { level: 2 }).getByRole("button");
  if ((await line.getAttribute("aria-expanded")) === "false") await line.click();
  await expect(entryOf(page, title).getByRole("group", { name: "Open now" })).toBeVisible();
  return entryOf(page, title);
}

/** Picks one of the choices on the screen, fills in its fields by their labels, and confirms it. */
export async function choose(page: Page, label: string, fields: Record<string, string> = {}) {
  await page.getByRole("radio", { name: label }).check();
  for (const [name, value] of Object.entries(fields)) await page.getByLabel(name).fill(value);
  await page.locator("form").getByRole("button", { name: label }).click();
}

/** Confirms the open dialog, and waits until it has closed. */
export async function confirm(page: Page, button: string) {
  await page.getByRole("dialog").getByRole("button", { name: button, exact: true }).click();
  await expect(page.getByRole("dialog")).toBeHidden();
}
