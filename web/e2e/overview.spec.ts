import { check } from "./support/screens";
import { expect, test } from "./support/test";

test("a factory opens with its state at a glance, and shows a colleague's pause at once", async ({
  page,
  shop,
  visit,
}) => {
  await shop.stuck("Fix the login page, which has been broken for everyone whose name is longer than its column");
  await shop.awaitingApproval("Pay Northwind's invoice");
  await shop.order("Ship search", { "Index the catalog": "build/implement", "Add facets": "build/implement" });
  const { run, credential } = await shop.claim("coder");
  await shop.server.mutate("runComplete", { runId: run.id, usage: { cost: "1.25" } }, "__typename", credential);

  await visit("/factories/shop");
  const tile = (name: string) => page.getByRole("region", { name });
  await expect(tile("Work done")).toContainText("1 run completed");
  await expect(tile("Spent")).toContainText("Cost 1.25");
  await expect(tile("Queues and workers").getByRole("listitem").filter({ hasText: "coder" })).toContainText("1 worker");
  await expect(tile("Commonest questions")).toContainText("Paused run");
  await tile("Commonest failures").locator("summary").first().click();
  await expect(tile("Commonest failures").getByRole("link", { name: "Fix the login page" }).first()).toBeVisible();
  await check(page, "factory-overview");
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 390, height: 1500 });
  await check(page, "factory-overview-phone");

  await tile("Where work waits").getByRole("listitem").filter({ hasText: "stuck" }).getByRole("link").click();
  await expect(page).toHaveURL(/status=STUCK/);

  // A factory with no cards is in no feed but its own.
  await shop.server.mutate("factoryApply", {
    definition: "{format: 1, name: idle, workflows: {w: {intakes: [a], stations: {a: {queue: q, next: done}}}}}",
  });
  await page.goto(new URL("/factories/idle", page.url()).href);
  await expect(tile("Where work waits")).toContainText("No card waits.");
  await shop.server.query('mutation { factoryPause(input: { factory: "idle" }) { __typename } }');
  await expect(page.getByText("Factory paused")).toBeVisible();
});
