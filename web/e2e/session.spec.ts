import type { Page } from "@playwright/test";
import type { Server } from "./support/server";
import { expect, test } from "./support/test";

const secret = "confidential";
const editors = {
  "/factories/shop/settings": "Definition",
  "/factories/shop/test": "Scenario",
  "/explorer": "Operation",
};

/** Every token here has one name and role, so only its ID tells it from the next. */
async function makeToken(server: Server) {
  type Made = { secret: string; token: { id: string } };
  return server.mutate<Made>("tokenCreate", { name: "sam", role: "OWNER" }, "secret token { id }");
}

async function linkFor(server: Server, token: string) {
  return (await server.post<{ url: string }>("/session/links", {}, token)).url;
}

async function signIn(page: Page, token: string) {
  await page.getByLabel("Token").fill(token);
  await page.getByRole("button", { name: "Sign in" }).click();
  await expect(page.getByRole("banner")).toBeVisible();
}

async function inAnotherTab(page: Page, url: string, act?: (tab: Page) => Promise<void>) {
  const tab = await page.context().newPage();
  await tab.goto(url);
  await expect(tab.getByRole("banner")).toBeVisible();
  await act?.(tab);
  await tab.close();
}

async function writeEverywhere(page: Page, server: Server) {
  for (const [path, name] of Object.entries(editors)) {
    await page.goto(server.url + path);
    await page.getByRole("textbox", { name }).press("Control+Home");
    await page.keyboard.insertText(`# ${secret}\n`);
    await expect(page.getByRole("textbox", { name })).toContainText(secret);
  }
}

type Handover = (at: { page: Page; server: Server; firstId: string; next: string }) => Promise<void>;

const handovers: Record<string, Handover> = {
  async "its token is revoked"({ page, server, firstId, next }) {
    await server.query(`mutation { tokenRevoke(input: { tokenId: "${firstId}" }) { __typename } }`);
    await expect(page.getByLabel("Token", { exact: true })).toBeVisible();
    expect(await page.evaluate(() => sessionStorage.length)).toBe(0);
    await signIn(page, next);
  },
  async "its cookie expires"({ page, next }) {
    await page.context().clearCookies();
    await page.reload();
    await signIn(page, next);
  },
  async "a sign-in link is followed"({ page, server, next }) {
    await page.goto(await linkFor(server, next));
    await expect(page.getByRole("heading", { name: "Inbox" })).toBeVisible();
  },
  async "a sign-in link is followed in another tab"({ page, server, next }) {
    await inAnotherTab(page, await linkFor(server, next));
  },
  async "it is signed out in another tab"({ page, server, next }) {
    await inAnotherTab(page, server.url, async (tab) => {
      await tab.getByRole("button", { name: "Sign out" }).click();
      await expect(tab.getByRole("heading", { name: "Sign in to Andon" })).toBeVisible();
    });
    await signIn(page, next);
  },
};

for (const [how, handOver] of Object.entries(handovers)) {
  test(`a tab's next user sees nothing that was typed in a session after ${how}`, async ({ page, shop, visit }) => {
    const { server } = shop;
    const [first, next] = [await makeToken(server), await makeToken(server)];
    await visit("/", first.secret);
    await writeEverywhere(page, server);
    await handOver({ page, server, firstId: first.token.id, next: next.secret });

    await expect(page.getByText(secret)).toHaveCount(0);
    for (const [path, name] of Object.entries(editors)) {
      await page.goto(server.url + path);
      await expect(page.getByRole("textbox", { name })).toContainText(/\w/);
      await expect(page.getByText(secret)).toHaveCount(0);
    }
    expect(await page.evaluate(() => JSON.stringify([sessionStorage, localStorage]))).not.toContain(secret);
  });
}

test("a note is not left for someone who signs in from another tab", async ({ page, shop, server, visit }) => {
  await shop.awaitingApproval("Pay Northwind");
  await visit("/");
  await page.getByRole("radio", { name: "Decline" }).check();
  await page.getByLabel("What should the agent do").fill(secret);
  await inAnotherTab(page, await linkFor(server, await shop.token("OPERATOR", "robin")));
  await expect(page.getByRole("banner")).toContainText("robin");
  await expect(page.getByRole("radio", { name: "Decline" })).not.toBeChecked();
  await expect(page.getByRole("textbox")).toHaveCount(0);
});

test("a draft outlasts its own user's sign-in link", async ({ page, shop, visit }) => {
  await visit("/");
  await writeEverywhere(page, shop.server);
  await inAnotherTab(page, await linkFor(shop.server, shop.server.ownerToken));
  await page.reload();
  await expect(page.getByRole("textbox", { name: "Operation" })).toContainText(secret);
});
