import { test as base, expect, type Page } from "@playwright/test";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startModel } from "./model";
import { Process } from "./process";
import { Server } from "./server";
import { definition, Shop } from "./shop";

export { expect };

interface Fixtures {
  folder: string;
  model: Awaited<ReturnType<typeof startModel>>;
  demo: Process;
  server: Server;
  shop: Shop;
  /** Signs in through the form, as the owner unless a token is given, and shows a screen. */
  visit: (path: string, token?: string) => Promise<void>;
}

export const test = base.extend<Fixtures>({
  // Every test also fails on a script error, a breach of the Content-Security-Policy, or a request to another host.
  async page({ page }, use) {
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
  },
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
  async server({ folder, model }, use) {
    const server = new Server(folder, model.url);
    await server.start();
    await use(server);
    await server.kill();
  },
  async shop({ server }, use) {
    await server.mutate("factoryApply", { definition });
    await use(new Shop(server));
  },
  async visit({ page, server }, use) {
    await use(async (path, token = server.ownerToken) => {
      await page.context().clearCookies();
      await page.goto(server.url + path);
      await page.getByLabel("Token").fill(token);
      await page.getByRole("button", { name: "Sign in" }).click();
      await expect(page.getByRole("banner")).toBeVisible();
    });
  },
});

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
