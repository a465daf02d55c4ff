import type { Page } from "@playwright/test";
import { definition } from "./support/shop";
import { expect, test } from "./support/test";

const scenario = `items: [{key: login, intake: build/implement}]
results:
  build/implement: [{fail: RUNTIME_ERROR, takes: 3h}]
replies: {lead: [escalate], chief: [reroute hotfix/triage]}
expect: {order: completed}
`;

async function write(page: Page, label: string, text: string) {
  await page.getByRole("textbox", { name: label }).press("Control+a");
  await page.keyboard.insertText(text);
}

test("a scenario's path is drawn on the graph, and touches no live data", async ({ page, shop, visit }) => {
  await visit("/factories/shop/test");
  await write(page, "Scenario", scenario.replace("build/implement:", "build/implment:"));
  await page.getByRole("button", { name: "Run the scenario" }).click();
  await expect(page.locator(".cm-faultyLine")).toContainText("implment");

  await write(page, "Scenario", scenario);
  await page.keyboard.press("Control+Enter");
  await expect(page.getByText("Every expectation was met")).toBeVisible();
  await expect(page.locator('[data-taken="true"]')).toHaveCount(2);
  await expect(page.getByRole("group", { name: "Station hotfix/triage" })).toHaveAttribute("data-tone", "good");

  await page.getByRole("list", { name: "Steps" }).getByRole("button", { name: "Failed" }).click();
  await expect(page.locator('[data-taken="true"]')).toHaveCount(0);
  await expect(page.getByRole("group", { name: "Station build/implement" })).toHaveAttribute("data-tone", "bad");
  expect(await shop.server.query("{ workOrders { totalCount } }")).toEqual({ workOrders: { totalCount: 0 } });
});

test("a draft is tested before it is applied, and a miss shows what happened instead", async ({
  page,
  shop,
  visit,
}) => {
  await visit("/factories/shop/settings", await shop.token("OWNER"));
  await write(page, "Definition", definition.replace("supervisor: { agent: chief }", ""));
  await page.getByRole("link", { name: "Test factory" }).click();
  await write(page, "Scenario", scenario);
  await page.getByRole("button", { name: "Run the scenario" }).click();
  await expect(page.getByRole("table", { name: "Expectations" })).toContainText(/not metcompleted Actual: open/i);

  await page.getByLabel("On my draft").uncheck();
  await page.getByRole("button", { name: "Run the scenario" }).click();
  await expect(page.getByText("Every expectation was met")).toBeVisible();
});
