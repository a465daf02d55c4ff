import { bothThemes, check } from "./support/screens";
import type { Shop } from "./support/shop";
import { confirm, expect, test } from "./support/test";

const longTitle = `Rewrite the importer so that ${"it reads very long spreadsheets and ".repeat(8)}never stops`;
const longError = `npm ci could not resolve ${"left-pad/".repeat(60)}`;

async function finish(shop: Shop, summary: string, usage?: object) {
  const { run, credential } = await shop.claim("medic");
  const commits = { base: "a".repeat(40), tip: "b".repeat(40) };
  const result = { runId: run.id, artifacts: { summary }, usage, commits };
  await shop.server.mutate("runComplete", result, "__typename", credential);
}

/** A hundred tickets in the morning. The stuck one and those that wait for it are the last to have been ordered. */
async function night(shop: Shop): Promise<string> {
  const items = Array.from({ length: 100 }, (_, i) => ({
    key: `SHOP-${i + 1}`,
    title: i % 48 === 0 ? longTitle : `Change number ${i + 1}`,
    intake: i === 96 ? "build/implement" : "hotfix/triage",
    dependsOn: i > 96 ? [`SHOP-${i}`] : [],
  }));
  const input = { factory: "shop", goal: "Tickets from tickets.csv", items, budget: { cost: "50" } };
  const { workOrder } = await shop.server.mutate<{ workOrder: { id: string } }>(
    "workOrderCreate",
    input,
    "workOrder { id }",
  );
  const tokens = { inputTokens: 50_000, outputTokens: 2_000 };
  for (let i = 1; i <= 96; i++)
    await finish(shop, `Made change ${i}, and <b>tested</b> it.`, i === 2 ? tokens : { ...tokens, cost: "0.25" });
  await shop.fail("coder", longError);
  return `/factories/shop/orders/${workOrder.id}`;
}

test("a hundred items lead with what needs a person, what was done and what it cost", async ({ page, shop, visit }) => {
  await visit(await night(shop));
  await expect(page.getByRole("group", { name: "For you" })).toContainText("1 item3 more items blocked");
  await expect(page.getByRole("group", { name: "Done" })).toContainText("96 of 100");
  const spent = page.getByRole("group", { name: "Spent" });
  await expect(spent).toContainText("Cost at least 23.75");
  await expect(spent).toContainText(/Tokens: at least 4,99\d,\d{3}/); // The supervisor adds its own.
  await expect(spent.getByRole("img", { name: "Cost: 23.75 of a cap of 50.00" })).toBeVisible();
  await expect(page.getByText("The cap on cost cannot count or stop runs that report no cost")).toBeInViewport();

  const needs = page.getByRole("region", { name: "Needs you" });
  await expect(needs.getByRole("row", { name: /SHOP-97.*could not resolve left-pad/ })).toBeInViewport();
  await expect(needs).toContainText("Only waiting for SHOP-97: SHOP-98, SHOP-99, SHOP-100");
  const rows = page.getByRole("table", { name: "Items", exact: true }).locator("tbody tr");
  await expect(rows).toHaveCount(100);
  await expect(rows.nth(1)).toContainText(/Made change 2, and <b>tested<\/b> it.*52,000.*unknown/);
  await expect(rows.nth(2)).toContainText(/52,000.*0\.25/);

  await check(page, "large-order", bothThemes);

  await page.getByLabel("Show").selectOption("Blocked");
  await expect(rows).toHaveCount(3);
  await needs.getByRole("link", { name: "Settle it in the inbox" }).click();
  await expect(page.getByRole("radio", { name: "Retry" })).toBeVisible();
});

test("a cap over runs that report nothing says so, until it is lifted", async ({ page, shop, server, visit }) => {
  const workOrderId = await shop.order("Ship search", { Index: "hotfix/triage", Rank: "hotfix/triage" });
  await server.mutate("workOrderBudgetSet", { workOrderId, budget: { tokens: 1000 } });
  await visit(`/factories/shop/orders/${workOrderId}`);
  await expect(page.getByRole("group", { name: "For you" })).toContainText("Nothing");
  await expect(page.getByRole("group", { name: "Spent" })).toContainText("Cost none yet");

  await finish(shop, "Indexed.");
  const warning = page.getByText("The cap on tokens cannot count or stop runs that report no tokens, and 1 of 1");
  await expect(warning).toBeVisible();
  await expect(page.getByRole("group", { name: "Spent" })).toContainText("Cost unknown");

  await page.getByRole("button", { name: "Budget" }).click();
  await page.getByRole("dialog").getByLabel("Tokens").fill("");
  await confirm(page, "Save");
  await expect(warning).toBeHidden();
});

test("each item shows its landing, and a conflict needs a person", async ({ page, shop, server, visit }) => {
  const titles = ["Index", "Rank", "Facet"];
  const workOrderId = await shop.order("Ship search", Object.fromEntries(titles.map((t) => [t, "hotfix/triage"])));
  for (const title of titles) await finish(shop, `${title} is there.`);
  await visit(`/factories/shop/orders/${workOrderId}`);
  await expect(page.getByText(`andon order land ${workOrderId}`)).toBeVisible();

  const { workOrder } = await server.query<{ workOrder: { items: { nodes: { id: string }[] } } }>(
    `{ workOrder(id: "${workOrderId}") { items { nodes { id } } } }`,
  );
  const landings = [
    { status: "LANDED", commit: "c".repeat(40) },
    { status: "CONFLICT", files: ["rank.go"] },
    { status: "PULL_REQUEST", url: "https://git.example/shop/pull/7" },
  ].map((landing, i) => ({ ...landing, branch: "main", itemId: workOrder.items.nodes[i]?.id }));
  await server.mutate("landingRecord", { workOrderId, landings });
  await expect(page.getByRole("group", { name: "Done" })).toContainText("1 landed, 1 in pull requests, 1 not landed");
  await expect(page.getByRole("table", { name: "What needs you" })).toContainText("conflicts with main in rank.go");
  await expect(page.getByRole("row", { name: /item-1/ })).toContainText("Done, landed");
  await expect(page.getByRole("link", { name: "Its pull request" })).toHaveAttribute("href", /pull\/7$/);
});
