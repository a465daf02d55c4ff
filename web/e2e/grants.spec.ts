import type { Page } from "@playwright/test";
import { check } from "./support/screens";
import { withShell, type Shop } from "./support/shop";
import { confirm, entryOf, expect, openEntry, test } from "./support/test";

const runs = (shop: Shop, title: string, command: string) =>
  shop.attempt(title, { claim: true, proposal: { action: "Bash", arguments: { command } } });

const pullRequest = (shop: Shop, title: string) => runs(shop, title, `gh pr create --title '${title}'`);

const offerOn = (page: Page) => page.getByRole("group", { name: "The grant" });

async function pickGrant(page: Page, title: string) {
  await openEntry(page, title);
  await page.getByRole("radio", { name: "Allow like calls" }).check();
}

test("a grant is shown before it is made, settles what waits, and is revoked", async ({ page, shop, visit }) => {
  // A reason of its own keeps "Other" out of the first two's group, which would then be one line.
  const deleting = `      - { ask: 'action == "Bash" && arguments.command.contains("delete")', reason: It deletes. }`;
  await shop.redefine({ ...withShell, '      - ask: action == "Bash"': `${deleting}\n      - ask: action == "Bash"` });
  await pullRequest(shop, "First");
  const second = await pullRequest(shop, "Second");
  await runs(shop, "Other", "gh repo delete shop");
  await visit("/");

  await pickGrant(page, "First");
  await expect(offerOn(page)).toContainText("gh pr create --title …");
  await expect(offerOn(page)).toContainText("The command is not on the list.");
  await expect(offerOn(page)).toContainText("1 of the 1 call ");
  await page.getByLabel("Only this call's own").check();
  await expect(offerOn(page)).toContainText(`command "gh pr create --title 'First'"`);
  await page.getByLabel("Only this call's own").uncheck();
  await page.getByLabel("For", { exact: true }).selectOption("The whole factory");
  await expect(offerOn(page)).toContainText("2 of the 3 calls");
  await expect(offerOn(page)).toContainText("1 other waiting run");
  await page.getByLabel("Most uses").fill("5");
  await page.getByLabel("Most uses").press("Enter");
  await check(page, "grant-offer");
  expect(await shop.server.query("{ grants { totalCount } }")).toEqual({ grants: { totalCount: 0 } });

  // The answer comes before the list is read again.
  await page.route("**/graphql", (route) =>
    route.request().postData()?.includes("query Inbox") ? route.abort() : route.fallback(),
  );
  await page.getByRole("button", { name: "Allow like calls" }).click();
  await expect(entryOf(page, "Other").getByRole("group", { name: "Open now" })).toBeVisible();
  await page.unrouteAll();
  await expect(page).toHaveTitle("(1) Inbox · Andon");
  await expect(entryOf(page, "Other")).toContainText("Bash needs approval");
  expect((await shop.runOf(second.run.id)).status).toBe("RUNNING");

  const third = await pullRequest(shop, "Third");
  await page.goto(`${shop.server.url}/factories/shop/runs/${third.run.id}`);
  await page.setViewportSize({ width: 1280, height: 900 });
  const allowedBy = page.getByText(/Allowed by the standing grant grant_/);
  await expect(allowedBy).toBeVisible();
  expect(await allowedBy.evaluate((line) => line.scrollWidth - (line.parentElement?.clientWidth ?? 0))).toBeLessThan(1);
  await check(page, "grant-permit");
  await expect(page.getByText("The agent has not reported what came of it")).toBeVisible();

  await page.getByRole("link", { name: "Grants" }).click();
  const row = page.getByRole("row").filter({ hasText: "gh pr create" });
  await expect(row).toContainText(/Active.*The factory1 of 5/);
  await check(page, "grant-list");
  await row.getByRole("button", { name: "Revoke" }).click();
  await confirm(page, "Revoke");
  await expect(page.getByText("No standing grants in shop")).toBeVisible();
  expect((await shop.runOf((await pullRequest(shop, "Fourth")).run.id)).status).toBe("PAUSED");
  await page.getByLabel("Show").selectOption("All");
  await expect(row).toContainText("Revoked");
});

test("where no grant can be made, the form says why and makes none", async ({ page, shop, visit }) => {
  await shop.redefine(withShell);
  const { run } = await runs(shop, "Unknown", "$TOOL deploy");
  await visit("/");
  await pickGrant(page, "Unknown");
  await expect(offerOn(page)).toContainText("does not say what a like one would do");
  await page.getByRole("button", { name: "Allow like calls" }).click();
  await expect(page.getByText(/nothing was granted/i).first()).toBeVisible();
  expect((await shop.runOf(run.id)).status).toBe("PAUSED");
});

test("a viewer reads a grant as text on a phone, and cannot revoke it", async ({ page, shop, visit }) => {
  await shop.redefine(withShell);
  await runs(shop, "Odd", "mark '<img src=x>\u202e'");
  await page.setViewportSize({ width: 390, height: 844 });
  await visit("/");
  await pickGrant(page, "Odd");
  await expect(offerOn(page)).toContainText("mark '<img src=x>\\u{202e}'");
  await check(page, "grant-offer-phone");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  await page.getByRole("button", { name: "Allow like calls" }).click();
  await expect(page.getByText("Nothing waits for you")).toBeVisible();

  await visit("/factories/shop/grants", await shop.token("VIEWER"));
  await expect(page.getByRole("table", { name: "Grants" })).toContainText("mark '<img src=x>\\u{202e}'");
  await expect(page.getByRole("button", { name: "Revoke" })).toHaveCount(0);
});

test("a card's held connection is offered a grant for its order", async ({ page, shop, visit }) => {
  await shop.redefine({
    "      look:": "      connect: { effect: read }\n      look:",
    "    rules:": `    rules:\n      - ask: action == "connect"`,
  });
  const proposal = { action: "connect", arguments: { host: "packages.example", port: 443 } };
  await shop.attempt("Fetch", { claim: true, proposal });
  await visit("/");
  await pickGrant(page, "Fetch");
  await expect(page.getByLabel("For", { exact: true })).toHaveValue("ORDER");
  await expect(offerOn(page)).toContainText("packages.example");
});
