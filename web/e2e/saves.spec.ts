import type { Page } from "@playwright/test";
import { definition } from "./support/shop";
import { choose, confirm, expect, test } from "./support/test";

const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();

/** Sends the open dialog, which must be refused and show the colleague's change, and then sends it knowingly. */
async function saveOver(page: Page, theirs: string, meanwhile: () => Promise<void>, button = "Save") {
  const dialog = page.getByRole("dialog");
  await dialog.getByRole("button", { name: button, exact: true }).click();
  await expect(dialog.getByRole("alert")).toBeVisible();
  await expect(dialog).toContainText(theirs);
  await meanwhile();
  await press(page, "Keep my changes anyway");
  await confirm(page, button);
}

async function writeDefinition(page: Page, text: string) {
  await page.getByRole("textbox", { name: "Definition" }).press("Control+a");
  await page.keyboard.insertText(text);
}

test("saving a budget does not replace a colleague's unawares", async ({ page, shop, server, visit }) => {
  const id = await shop.order("Ship search", { "Index the catalog": "build/implement" });
  const budget = () => server.query(`{ workOrder(id: "${id}") { budget { runs } } }`);
  await visit(`/factories/shop/orders/${id}`);
  await press(page, "Budget");
  await page.getByRole("dialog").getByLabel("Runs").fill("5");
  await server.mutate("workOrderBudgetSet", { workOrderId: id, budget: { runs: 9 } });
  await saveOver(page, "runs 9", async () => expect(await budget()).toEqual({ workOrder: { budget: { runs: 9 } } }));
  expect(await budget()).toEqual({ workOrder: { budget: { runs: 5 } } });
});

test("saving a card does not replace a colleague's edit unawares, and an input can be emptied", async ({
  page,
  shop,
  server,
  visit,
}) => {
  const { card } = await shop.stuck("Fix the login page");
  const input = () => server.query(`{ node(id: "${card.id}") { ... on Card { input } } }`);
  await server.mutate("cardEdit", { cardId: card.id, input: { ticket: 1 } });
  await visit(`/factories/shop/cards/${card.id}`);
  await press(page, "Edit");
  await page.getByLabel("Input, as JSON").fill("");
  await server.mutate("cardEdit", { cardId: card.id, input: { ticket: 2 } });
  await saveOver(page, '"ticket": 2', async () => expect(await input()).toEqual({ node: { input: { ticket: 2 } } }));
  expect(await input()).toEqual({ node: { input: null } });
});

test("saving a note does not replace a colleague's unawares", async ({ page, shop: { server }, visit }) => {
  const reads = async (text: string) =>
    expect(await server.query('{ factory(name: "shop") { memory { text } } }')).toEqual({
      factory: { memory: [{ text }] },
    });
  await visit("/factories/shop/agents");
  await press(page, "Edit the note house-rules");
  await page.getByLabel("Text").fill("No deploys on Fridays.");
  await server.mutate("memorySet", { factory: "shop", name: "house-rules", text: "Be brief." });
  await saveOver(page, "Be brief.", () => reads("Be brief."));
  await reads("No deploys on Fridays.");
});

test("a rollback does not undo a version that the person has not seen", async ({ page, shop, visit }) => {
  const isAt = async (version: number) =>
    expect(await shop.server.query('{ factory(name: "shop") { version } }')).toEqual({ factory: { version } });
  await shop.redefine({ "queue: medic": "queue: nurse" });
  await visit("/factories/shop/settings/versions");
  await press(page, "Roll back to this");
  await expect(page.getByRole("dialog")).toContainText("nurse");
  await shop.redefine({ "queue: medic": "queue: surgeon" });
  await saveOver(page, "surgeon", () => isAt(3), "Roll back");
  await isAt(4);
});

test("a supervisor's limits are kept with no agent", async ({ page, shop, visit }) => {
  await visit("/factories/shop/supervision");
  for (const whose of ["the factory supervisor", "the supervisor of build"]) {
    await press(page, `Edit ${whose}`);
    await page.getByRole("dialog").getByLabel("Agent").selectOption("");
    await page.getByLabel("Limit per piece").fill("6");
    await confirm(page, "Save");
    await page.reload();
  }
  await expect(page.getByText("6 times per piece")).toHaveCount(2);
  expect(await shop.server.query('{ factory(name: "shop") { supervisor { agent limitPerPiece } } }')).toEqual({
    factory: { supervisor: { agent: null, limitPerPiece: 6 } },
  });
});

test("an edit of comments is kept, and one of the name is refused", async ({ page, shop, visit }) => {
  await visit("/factories/shop/settings");
  await writeDefinition(page, definition.replace("name: shop", "name: store"));
  await expect(page.getByRole("alert")).toContainText(/Line 2.*store/);
  await expect(page.getByRole("button", { name: "Apply", exact: true })).toBeDisabled();

  const commented = `# Ask Robin before you change this.\n${definition}`;
  await writeDefinition(page, commented);
  await expect(page.getByText("Only comments or layout change")).toBeVisible();
  await press(page, "Apply");
  await expect(page.getByRole("heading", { name: "Version 2" })).toBeVisible();
  expect(await shop.server.query('{ factory(name: "shop") { definition } }')).toEqual({
    factory: { definition: commented },
  });
});

test("progress counts what was ordered, and not what replaced it as well", async ({ page, shop, visit }) => {
  await visit(`/factories/shop/orders/${await shop.partiallyMet()}`);
  await press(page, "Replan the rest");
  await confirm(page, "Replan the rest");
  await press(page, "Accept Rewrite the importer");
  await expect(page.getByRole("table", { name: "Items", exact: true })).toContainText("Replaced");
  await expect(page.getByRole("img", { name: "1 of 2 met", exact: true })).toBeVisible();
});

test("a decision about a spent budget leads to the budget, and then offers a retry", async ({
  page,
  shop,
  server,
  visit,
}) => {
  const workOrderId = await shop.order("Ship search", { "Index the catalog": "build/implement" });
  await server.mutate("workOrderBudgetSet", { workOrderId, budget: { runs: 1 } });
  await shop.complete("coder");
  await visit("/");
  await expect(page.getByRole("radio", { name: "Drop" })).toBeVisible();
  await press(page, "Change the budget");
  await page.getByRole("dialog").getByLabel("Runs").fill("5");
  await page.getByLabel("Retry the cards").uncheck();
  await confirm(page, "Save");
  await press(page, "I have read it");
  await choose(page, "Retry");
  await expect(page.getByText("Nothing waits for you")).toBeVisible();
});
