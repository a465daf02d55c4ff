import { readFile } from "node:fs/promises";
import { check } from "./support/screens";
import { expect, test } from "./support/test";

test("one box finds work by its words, and the keyboard opens it", async ({ page, shop, visit }) => {
  await shop.order("Refunds for <b>March</b>", { "Refund Northwind": "build/implement" });
  await shop.order("Ship search", { "Add facets": "build/implement" });
  await visit("/");
  await expect(page.getByRole("button", { name: "Search" })).toBeVisible();
  await page.keyboard.press("Control+k");
  const box = page.getByRole("combobox", { name: "Search" });
  await box.fill("zebra");
  await expect(page.getByText("Nothing has all of those words.")).toBeVisible();

  await box.fill("NORTHW refund");
  const results = page.getByRole("listbox").getByRole("option");
  await expect(results).toContainText(["Refunds for <b>March</b>", "Refund Northwind", "Refund Northwind"]);
  await check(page, "search");
  await box.press("ArrowDown");
  await box.press("Enter");
  await expect(page).toHaveURL(/\/cards\/card_/);
  await expect(page.getByRole("dialog")).toBeHidden();
});

test("activity lists what was done, and its export holds no formula", async ({ page, shop, visit }) => {
  const proposal = { action: "pay", arguments: { to: 'North "wind";=1+1', amount: 40 } };
  await shop.attempt("=HYPERLINK(1)", { proposal: { action: "look", arguments: {} } }, { proposal, claim: true });
  await visit("/factories/shop/activity");
  const rows = page.getByRole("table", { name: "Activity" }).locator("tbody tr");
  await expect(rows).toContainText(['"amount":40', "Not used"]);
  await check(page, "activity");

  await page.getByLabel("Action", { exact: true }).fill("pay");
  await page.keyboard.press("Enter");
  await expect(rows).toHaveCount(1);
  const saved = page.waitForEvent("download");
  await page.getByRole("button", { name: "Export CSV" }).click();
  const lines = (await readFile(await (await saved).path(), "utf8")).trim().split("\r\n");
  expect(lines).toHaveLength(2);
  expect(lines[1]).toContain(String.raw`"pay","{""amount"":40,""to"":""North \""wind\"";'=1+1""}","TRANSACTION"`);
  expect(lines[1]).toContain(`"'=HYPERLINK(1)"`);

  await page.getByLabel("To", { exact: true }).fill("2020-01-01");
  await page.getByRole("button", { name: "Clear the filters" }).click();
  await expect(rows).toHaveCount(2);
  await expect(page.getByLabel("Action", { exact: true })).toHaveValue("");
});
