import { check, show } from "./support/screens";
import { confirm, entryOf, expect, test } from "./support/test";

test("everything is stopped from any screen, and every screen says so", async ({ page, shop, visit }) => {
  await visit("/factories/shop/runs", await shop.token("OPERATOR", "maria"));
  await page.getByRole("button", { name: "Stop everything" }).click();
  await check(page, "stop-everything");
  await confirm(page, "Stop everything");

  await show(page, "/factories/shop");
  await expect(page.getByText("Everything is paused. maria stopped it on")).toBeVisible();
  await expect(page.getByText("Factory paused")).toBeVisible();
  await check(page, "all-paused");

  await page.getByRole("button", { name: "Resume everything" }).click();
  await confirm(page, "Resume");
  await expect(page.getByText("Factory paused")).toBeHidden();
  await expect(page.getByRole("button", { name: "Stop everything" })).toBeVisible();
});

test("a factory shows how much of its caps is used, and one entry when one is reached", async ({
  page,
  shop,
  visit,
}) => {
  await shop.redefine({ "\nworkflows:": "\nbudget: { day: { tokens: 9000 }, month: { cost: 5 } }\nworkflows:" });
  await shop.order("Ship search", { "Index the catalog": "build/implement", "Add facets": "build/implement" });
  await shop.complete("coder");
  const { run, credential } = await shop.claim("coder");
  await shop.server.mutate("runHeartbeat", { runId: run.id, usage: { cost: "5.25" } }, "__typename", credential);

  await visit("/");
  await expect(entryOf(page, "A cap on spending is reached")).toContainText("budget.month.cost");
  await check(page, "inbox-cap-reached");
  await show(page, "/factories/shop");
  const month = page.getByRole("group", { name: "This month" });
  await expect(month.getByRole("img", { name: "Cost: 5.25 of a cap of 5.00" })).toBeVisible();
  await expect(month).toContainText("This leaves out the cost of 1 run");
  await check(page, "factory-cap-reached");
});
