import { readFileSync } from "node:fs";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { binary } from "./support/binary";
import { confirm, expect, test } from "./support/test";

test("an order is placed, and its card moves across the factory as it is worked on", async ({ page, shop, visit }) => {
  await visit("/factories/shop/orders");
  await page.getByRole("link", { name: "New work order" }).click();
  await page.getByLabel("Goal").fill("Ship search");
  await page.getByLabel("What is to be done").fill("Index the catalog");
  await page.getByRole("button", { name: "Add an item" }).click();
  const second = page.getByRole("group", { name: "Item 2" });
  await second.getByLabel("What is to be done").fill("Announce it");
  await second.getByLabel("After these keys").fill("item-7");
  await page.getByRole("button", { name: "Place the order" }).click();
  await expect(page.getByRole("alert")).toContainText("item-7");

  await second.getByLabel("After these keys").fill("item-1");
  await page.getByRole("button", { name: "Place the order" }).click();
  await expect(page.getByRole("table", { name: "Items", exact: true })).toContainText("Waits for item-1");

  await page.getByRole("link", { name: "Factory", exact: true }).click();
  const station = (id: string) => page.getByRole("group", { name: `Station ${id}` });
  await expect(station("build/implement")).toContainText("Index the catalog Queued");
  await shop.complete("coder");
  await expect(station("build/review")).toContainText("Index the catalog");
  await shop.fail("reviewer");
  await expect(station("build/review")).toContainText("Stuck");
  await expect(station("build/review")).toHaveAttribute("data-tone", "bad");
});

test("a card is edited, restarted, escalated and dropped from its history", async ({ page, shop, server, visit }) => {
  const { card } = await shop.stuck("Fix the login page");
  await visit(`/factories/shop/cards/${card.id}`);
  const press = (name: string) => page.getByRole("button", { name, exact: true }).click();

  await press("Edit");
  await page.getByLabel("Title").fill("Fix the sign-in page");
  await page.getByLabel("Input, as JSON").fill('{"ticket": 9007199254740993}');
  await confirm(page, "Save");
  await expect(page.getByRole("heading", { name: "Fix the sign-in page" })).toBeVisible();
  await expect(page.getByRole("region", { name: "Input" })).toContainText("9007199254740993");

  await press("Restart");
  await confirm(page, "Restart");
  await expect(page.getByRole("region", { name: "History" })).toContainText("Queued");

  await press("Escalate");
  await page.getByLabel("Why?").fill("It is urgent.");
  await confirm(page, "Escalate");
  await expect(page.getByRole("region", { name: "History" })).toContainText("past its limit");

  await press("Drop");
  await confirm(page, "Drop");
  await expect(page.getByRole("button", { name: "Restart" })).toBeHidden();
  expect(await server.query(`{ node(id: "${card.id}") { ... on Card { status } } }`)).toEqual({
    node: { status: "DROPPED" },
  });
});

test(
  "the rest of an order is replanned, and the proposed item accepted",
  { tag: "@main" },
  async ({ page, shop, visit }) => {
    await visit(`/factories/shop/orders/${await shop.partiallyMet()}`);
    await expect(page.getByRole("table", { name: "What needs you" })).toContainText("could not resolve left-pad");
    await expect(page.getByRole("img", { name: "1 of 2 met, 1 unmet" })).toBeVisible();

    await page.getByRole("button", { name: "Replan the rest" }).click();
    await expect(page.getByRole("dialog")).toContainText("3 replans left");
    await confirm(page, "Replan the rest");
    await expect(page.getByRole("region", { name: "Replans" })).toContainText("Planned");
    await expect(page.getByRole("button", { name: "Replan the rest" })).toBeHidden();

    await page.getByRole("button", { name: "Accept Rewrite the importer" }).click();
    await expect(page.getByRole("table", { name: "Items", exact: true })).toContainText("Replaced");
    await expect(page.getByRole("table", { name: "What needs you" })).toBeHidden();
    await page.getByLabel("Show").selectOption("Done");
    await expect(page.getByRole("table", { name: "Items" }).locator("tbody tr")).toContainText(["Patch the parser"]);
    await expect(page.getByText("Replaced by")).toBeHidden();
  },
);

test("the inspector keeps the four voices apart, and its evidence verifies", async ({ page, shop, folder, visit }) => {
  const { run } = await shop.awaitingApproval("Pay Northwind");
  await visit(`/factories/shop/runs/${run.id}`);
  const held = page.getByRole("region", { name: "Attempts" }).getByRole("listitem").last();
  await expect(held.getByRole("group", { name: "The agent reported" })).toContainText("It is due today.");
  await expect(held.getByRole("group", { name: "The guardian judged" })).toContainText("None was asked.");
  await expect(held.getByRole("group", { name: "Andon classified" })).toContainText("APPROVAL_REQUIRED");
  await expect(held.getByRole("group", { name: "Receipts" })).toContainText("It had no permit.");

  async function save(control: () => Promise<void>, name: string) {
    const [download] = await Promise.all([page.waitForEvent("download"), control()]);
    await download.saveAs(join(folder, name));
    return join(folder, name);
  }
  await page.getByRole("button", { name: "Evidence" }).click();
  const keys = await save(() => page.getByRole("link", { name: "the public keys" }).click(), "jwks.json");
  await page.getByRole("checkbox").check();
  const evidence = await save(() => confirm(page, "Download"), "evidence.jsonl");
  expect(readFileSync(evidence, "utf8")).toContain("Northwind");
  execFileSync(binary, ["verify", evidence, "--keys", keys]);
});
