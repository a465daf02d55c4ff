import { readFile } from "node:fs/promises";
import { check, lists, show } from "./support/screens";
import { button, expect, test } from "./support/test";

test("one box finds work by its words, and the keyboard opens it", { tag: "@main" }, async ({ page, shop, visit }) => {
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
  await check(page, "search-markup");
  await box.press("ArrowDown");
  await box.press("Enter");
  await expect(page).toHaveURL(/\/cards\/card_/);
  await expect(page.getByRole("dialog")).toBeHidden();
});

test(
  "activity lists what was done, and its export holds no formula",
  { tag: "@main" },
  async ({ page, shop, visit }) => {
    const proposal = { action: "pay", arguments: { to: 'North "wind";=1+1', amount: 40 } };
    await shop.attempt("=HYPERLINK(1)", { proposal: { action: "look", arguments: {} } }, { proposal, claim: true });
    await visit("/factories/shop/activity");
    const rows = page.getByRole("table", { name: "Activity" }).locator("tbody tr");
    await expect(rows).toContainText(['"amount":40', "Not used"]);
    await check(page, "activity-formula");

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
    await page.getByLabel("From", { exact: true }).fill("2020-01-02");
    await expect(page.getByRole("alert")).toContainText("From is after To");
    await check(page, "activity-reversed");
    await button(page, "Swap the dates").click();
    await expect(page).toHaveURL(/to=2020-01-02/);
    await expect(page.getByText("Nothing matches")).toBeVisible();
    await page.getByRole("button", { name: "Clear the filters" }).click();
    await expect(rows).toHaveCount(2);
    await expect(page.getByLabel("Action", { exact: true })).toHaveValue("");
  },
);

test("labels are given in the order form, shown with the work, and narrow its lists", async ({ page, shop, visit }) => {
  await shop.order("Ship search", { "Add facets": "build/implement" }, ["search"]);
  await visit(lists["new-order"]);
  await page.getByLabel("Goal").fill("Refunds");
  await page.getByLabel("The order's labels").fill("month end, finance,");
  await page.getByLabel("What is to be done").fill("Refund Northwind");
  await page.getByLabel("Its labels").fill("<b>");
  await button(page, "Place the order").click();
  await expect(page.getByLabel("Its labels")).toHaveAccessibleDescription(/Must be 1 to 64 letters/);
  await page.getByLabel("Its labels").fill("urgent");
  await button(page, "Place the order").click();

  const labels = page.getByRole("list", { name: "Labels" }).getByRole("link");
  await expect(labels).toHaveText(["finance", "month end", "urgent"]);
  await page.getByRole("link", { name: "Refund Northwind" }).click();
  await expect(page.getByRole("heading", { name: "Refund Northwind" })).toBeVisible();
  await expect(labels).toHaveText(["finance", "month end", "urgent"]);
  await labels.nth(1).click();
  await expect(page.getByLabel("Label", { exact: true })).toHaveValue("month end");
  await expect(page.locator("tbody tr")).toHaveText([/Refunds/]);

  await show(page, lists.factory);
  await page.getByLabel("Label", { exact: true }).fill("search");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("table", { name: "Cards" }).locator("tbody tr")).toHaveText([/Add facets/]);
});

test("a later page of any list gives way to the first when its last row leaves", async ({ page, shop, visit }) => {
  const older = await shop.order("Older", { One: "build/implement" });
  const newer = await shop.order("Newer", { Two: "build/implement" });
  await visit(`${lists.orders}?status=OPEN&before=${Buffer.from(newer).toString("base64url")}`);
  await expect(page.locator("tbody tr")).toHaveText([/Older/]);
  await shop.changeOrder("workOrderCancel", older);
  await expect(page.locator("tbody tr")).toHaveText([/Newer/]);
  await expect(page).toHaveURL(/orders\?status=OPEN$/);
});
