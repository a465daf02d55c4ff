import { check } from "./support/screens";
import { expect, test } from "./support/test";

test(
  "a factory opens with its state at a glance, and shows a colleague's pause at once",
  { tag: "@main" },
  async ({ page, shop, visit }) => {
    await shop.stuck("Fix the login page, which has been broken for everyone whose name is longer than its column");
    const held = await shop.awaitingApproval("Pay Northwind's invoice");
    await shop.order("Ship search", { "Index the catalog": "build/implement", "Add facets": "build/implement" });
    const { run, credential } = await shop.claim("coder");
    await shop.server.mutate("runComplete", { runId: run.id, usage: { cost: "1.25" } }, "__typename", credential);

    await shop.order("Hotfix", { "Mend the cache": "hotfix/triage", "Mend the clock": "hotfix/triage" });
    await shop.complete("medic");
    await shop.fail("medic", "It did not answer.", "TIMEOUT");

    await visit("/factories/shop");
    const tile = (name: string) => page.getByRole("region", { name });
    await expect(tile("Work done")).toContainText("1 item finished");
    await expect(tile("Spent")).toContainText("Cost 1.25");
    await expect(tile("Queues and workers").getByRole("listitem").filter({ hasText: "coder" })).toContainText(
      "1 worker",
    );
    await expect(tile("Commonest questions")).toContainText("Paused run");
    await check(page, "factory-overview");

    await tile("Commonest failures").getByRole("link", { name: "TIMEOUT" }).click();
    await expect(page.getByRole("table", { name: "Runs" }).getByRole("link")).toHaveText(["Mend the clock"]);
    await page.goBack();
    await shop.server.post(`/api/v1/owner/runs/${held.run.id}/decline`, { message: "No." });
    await page.reload();
    await tile("Commonest questions").getByRole("link", { name: "2 open" }).click();
    await expect(page.getByLabel("Kind")).toHaveValue("DECISION");
    await page.goBack();
    await tile("Commonest questions").getByRole("link", { name: "1 settled" }).click();
    await expect(page.getByRole("table", { name: "Settled entries" })).toContainText("The action was declined.");
    await page.goBack();
    await tile("Where work waits").getByRole("listitem").filter({ hasText: "stuck" }).getByRole("link").first().click();
    await expect(page).toHaveURL(/status=STUCK/);

    // A factory with no cards is in no feed but its own.
    await shop.server.mutate("factoryApply", {
      definition: "{format: 1, name: idle, workflows: {w: {intakes: [a], stations: {a: {queue: q, next: done}}}}}",
    });
    await page.goto(new URL("/factories/idle", page.url()).href);
    await expect(tile("Where work waits")).toContainText("No card waits.");
    await shop.server.query('mutation { factoryPause(input: { factory: "idle" }) { __typename } }');
    await expect(page.getByText("Factory paused")).toBeVisible();
  },
);
