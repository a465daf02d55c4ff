import type { Page } from "@playwright/test";
import { check, checkFit, lists, show } from "./support/screens";
import { definition } from "./support/shop";
import { button, confirm, expect, openEntry, test } from "./support/test";

async function write(page: Page, label: string, text: string) {
  await page.getByRole("textbox", { name: label }).press("Control+a");
  await page.keyboard.insertText(text);
}

test("settings say which version was made, and question a name that is taken or leads nowhere", async ({
  page,
  context,
  shop,
  visit,
}) => {
  await visit(lists.agents);
  await button(page, "Edit lead").click();
  await confirm(page, "Save");
  await expect(page.getByText("Nothing changed, so no version was made")).toBeVisible();

  const later = page.getByLabel("It is spelt right");
  await button(page, "Edit lead").click();
  await page.getByLabel("Model, then its fallbacks").fill("locl/judge, rules");
  await button(page, "Save").click();
  await expect(later).toBeFocused();
  await check(page, "unknown-provider");
  await later.check();
  await confirm(page, "Save");
  await expect(page.getByText("Saved as version 2")).toBeVisible();
  await expect(page.getByRole("region", { name: "Agent lead" })).toContainText("no provider named locl");

  await show(page, "/factories?new=1");
  await write(page, "Definition", definition);
  await expect(page.getByRole("alert")).toContainText("A factory of this name exists already");
  await expect(button(page, "Apply")).toBeDisabled();
  await write(page, "Definition", definition.replace("name: shop", "name: mall").replace("local/", "locl/"));
  await expect(page.getByText('agents.lead.model: there is no provider "locl"')).toBeVisible();
  await button(page, "Apply").click();
  await expect(page.getByLabel("I have read the warnings")).toBeFocused();
  await checkFit(page, "definition-warning");
  await page.getByLabel("I have read the warnings").check();
  await button(page, "Apply").click();
  await expect(page.getByText("Applied as version 1")).toBeVisible();

  await show(page, lists.people);
  await button(page, "Add a person").click();
  await page.getByLabel("Only these factories").fill("shop, mal");
  await expect(page.getByRole("dialog")).toContainText("No factory is named mal.");

  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await show(page, lists.tokens);
  await button(page, "New token").click();
  await page.getByLabel("Name", { exact: true }).fill("partner");
  await page.getByLabel("Only these factories").fill("shpo");
  await button(page, "Create").click();
  await expect(later).toBeFocused();
  await later.check();
  await button(page, "Create").dblclick();
  await expect(page.getByRole("row", { name: /partner/ })).toContainText("shpo (not found)");
  await button(page, "Copy").click();
  await expect(page.getByText("Copied")).toBeVisible();
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  expect(await shop.server.query("{ me { name } }", {}, copied)).toEqual({ me: { name: "partner" } });
  expect(JSON.stringify(await shop.server.query("{ tokens { nodes { name } } }")).match(/partner/g)).toHaveLength(1);
});

test("a verdict is withdrawn when what it judged changes, and the explorer runs one operation once", async ({
  page,
  shop,
  visit,
}) => {
  const scenario = (...keys: string[]) =>
    `items: [${keys.map((key) => `{key: ${key}, intake: hotfix/triage}`).join()}]\nexpect: {order: completed}\n`;
  const verdict = page.getByText("Every expectation was met");
  await visit(lists.simulation);
  await write(page, "Scenario", scenario("one", "two"));
  await button(page, "Run the scenario").click();
  await expect(verdict).toBeVisible();
  await page.getByLabel("Item").selectOption("two");
  await write(page, "Scenario", scenario("three"));
  await expect(page.getByText("The scenario has changed")).toBeVisible();
  await expect(verdict).toBeHidden();
  await check(page, "outdated-verdict");
  await button(page, "Run the scenario").click();
  await expect(page.getByRole("list", { name: "Steps" })).toContainText("three");
  await shop.redefine({ "queue: medic": "queue: nurse" });
  await shop.order("Wake the feed", { Anything: "hotfix/triage" });
  await expect(page.getByText("The definition has changed")).toBeVisible();

  await show(page, lists.explorer);
  const reply = page.getByRole("textbox", { name: "Reply" });
  const make = 'mutation Make { tokenCreate(input: { name: "once", role: VIEWER }) { secret } }';
  await write(page, "Operation", `query Who { me { role } } ${make}`);
  await button(page, "Run").first().click();
  await expect(reply).toContainText("OWNER");
  await page.getByLabel("Which").selectOption("Make");
  await button(page, "Run").first().dblclick();
  await expect(reply).toContainText("andon_");
  await check(page, "explorer-operations");
  expect(JSON.stringify(await shop.server.query("{ tokens { nodes { name } } }")).match(/once/g)).toHaveLength(1);
});

test("a phone shows the inbox's count and every button, and hidden characters are written out", async ({
  page,
  shop,
  visit,
}) => {
  const long = "Featherstonehaugh".repeat(3);
  await shop.stuck(`Fix ${long}`, `npm ci could not resolve ${"left-pad/".repeat(40)}`);
  const proposal = { action: "pay", arguments: { amount: 900 }, rationale: "Due \u26a0\ufe0f \u202eyadot" };
  const { run } = await shop.attempt("Pay Northwind", { proposal });
  await page.setViewportSize({ width: 390, height: 844 });
  await visit("/");
  await expect(page.getByRole("link", { name: "2 waiting" })).toBeVisible();
  const written = "Due \u26a0\ufe0f \\u{202e}yadot";
  await expect(await openEntry(page, "Pay Northwind")).toContainText(written);
  await show(page, `${lists.runs}/${run.id}`);
  await expect(page.getByRole("group", { name: "The agent reported" })).toContainText(written);

  await show(page, lists.agents);
  await button(page, "Edit lead").click();
  await confirm(page, "Save");
  const toast = await page.getByText("Nothing changed").boundingBox();
  expect(toast && toast.y + toast.height).toBeLessThan(100);
});
