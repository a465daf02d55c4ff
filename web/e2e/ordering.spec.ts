import { check } from "./support/screens";
import { expect, test } from "./support/test";

test("the order form keeps its draft, marks each field at fault, and is not sent by Enter", async ({
  page,
  shop,
  visit,
}) => {
  await visit("/factories/shop/orders");
  await page.getByRole("link", { name: "New work order" }).click();
  const item = (n: number) => page.getByRole("group", { name: `Item ${n}` });
  const place = page.getByRole("button", { name: "Place the order" });
  const fold = page.getByText("Budget and autonomy");
  const sent: string[] = [];
  page.on("request", (request) => request.postData()?.includes("mutation") && sent.push(request.url()));

  await page.getByLabel("Goal").fill("Ship search");
  await item(1).getByLabel("What is to be done").fill("Index the catalog");
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Add an item" }).click();
  await page.getByRole("button", { name: "Add an item" }).click();
  await item(3).getByLabel("What is to be done").fill("Announce it");
  await item(3).getByLabel("Starts at").selectOption("hotfix/triage");
  await item(3).getByLabel("After these keys").fill("item-7");
  await page.getByRole("button", { name: "Remove item 2" }).click();
  await fold.click();
  await page.getByLabel("Runs").fill("0");

  await page.goBack();
  await page.getByRole("link", { name: "New work order" }).click();
  await expect(page.getByLabel("Goal")).toHaveValue("Ship search");
  await expect(item(2).getByLabel("Starts at")).toHaveValue("hotfix/triage");
  await expect(page.getByLabel("Runs")).toBeVisible();

  await fold.click();
  await place.click();
  await expect(page.getByLabel("Runs")).toBeFocused();
  expect(sent).toEqual([]);

  await page.getByLabel("Runs").fill("9");
  await page.getByLabel("Time").fill("soon");
  await item(2).getByLabel("Input, as JSON").fill("{");
  await fold.click();
  await place.click();
  await expect(item(2).getByLabel("Input, as JSON")).toBeFocused();
  await item(2).getByLabel("Input, as JSON").clear();
  await place.click();
  await expect(page.getByLabel("Time")).toHaveAttribute("aria-invalid", "true");
  await expect(page.getByLabel("Time")).toBeVisible();
  await page.getByLabel("Time").fill("90m");
  await place.click();
  await expect(item(2).getByLabel("After these keys")).toBeFocused();
  await expect(item(2).getByLabel("After these keys")).toHaveAccessibleDescription(/No item has the key "item-7"/);
  await expect(page.getByRole("alert")).toContainText("Item 2: no item");
  await check(page, "order-form-faults");

  await item(2).getByLabel("After these keys").fill("item-1");
  await page.keyboard.press("Control+Enter");
  await expect(page.getByRole("table", { name: "Items", exact: true })).toContainText("Announce it");
  expect(await shop.server.query("{ workOrders { nodes { budget { runs } } } }")).toEqual({
    workOrders: { nodes: [{ budget: { runs: 9 } }] },
  });

  await page.goBack();
  await expect(page.getByLabel("Goal")).toBeEmpty();
  await page.getByLabel("Goal").fill("Never mind");
  await page.getByRole("button", { name: "Discard the draft" }).click();
  await expect(page.getByLabel("Goal")).toBeEmpty();
});

test("a proposed item is accepted with what it waits for, and rejected with what waits for it", async ({
  page,
  shop,
  model,
  visit,
}) => {
  await shop.redefine({ "  planner:\n": "  planner:\n    model: local/judge\n" });
  const order = await shop.partiallyMet();
  const keys = ["read", "write", "check", "announce"];
  const items = keys.map((key, i) => ({
    key,
    title: `Step ${i + 1}`,
    intake: "hotfix/triage",
    guidance: null,
    covers: ["item-2"],
    dependsOn: keys.slice(0, i).slice(-1),
  }));
  model.output = { items };
  await shop.changeOrder("workOrderReplan", order);
  await visit(`/factories/shop/orders/${order}`);
  await expect(page.getByRole("button", { name: "Accept Step 3 with write, read" })).toBeVisible();
  await expect(page.getByText("Accept takes read with it. Reject takes check, announce with it.")).toBeVisible();
  const row = page.getByRole("region", { name: "Proposed" }).getByRole("listitem").first();
  const height = async () => (await row.boundingBox())?.height ?? 0;
  const wide = await height();
  await page.setViewportSize({ width: 390, height: 844 });
  await expect.poll(height).toBeGreaterThan(wide);
  await check(page, "proposed-chain");
  await page.setViewportSize({ width: 1360, height: 900 });
  await expect.poll(height).toBe(wide);
  await page.getByRole("button", { name: "Reject Step 3 with announce" }).click();
  await page.getByRole("button", { name: "Accept Step 2 with read" }).click();
  await expect(page.getByRole("table", { name: "Items", exact: true })).toContainText("Waits for read");
  await expect(page.getByRole("button", { name: /^Accept/ })).toHaveCount(0);
});
