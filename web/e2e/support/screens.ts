import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";
import type { Shop } from "./shop";

const home = "/factories/shop";

/** The screens that need no object. */
export const lists = {
  inbox: "/",
  factory: home,
  orders: `${home}/orders`,
  "new-order": `${home}/orders/new`,
  runs: `${home}/runs`,
  activity: `${home}/activity`,
  grants: `${home}/grants`,
  ladder: `${home}/supervision`,
  decisions: `${home}/supervision/decisions`,
  alerts: `${home}/supervision/alerts`,
  outcomes: `${home}/supervision/outcomes`,
  agents: `${home}/agents`,
  simulation: `${home}/test`,
  definition: `${home}/settings`,
  versions: `${home}/settings/versions`,
  factories: "/factories",
  people: "/people",
  tokens: "/tokens",
  explorer: "/explorer",
};

/** Fills the factory with work in every state, and returns every screen. */
export async function busyScreens(shop: Shop): Promise<Record<string, string>> {
  const { server } = shop;
  const held = await shop.awaitingApproval("Pay Northwind's invoice");
  const { card } = await shop.stuck("Fix the login page");
  await shop.attempt("Pay the March rent", {
    clarification: { message: "There are two landlords on file. Which one is meant?" },
  });
  const unconfirmed = await shop.unconfirmed("Pay the window cleaner");
  const order = await shop.partiallyMet();
  await shop.changeOrder("workOrderReplan", order);
  await shop.order("Ship search", {
    "Index the catalog": "build/implement",
    "Rank the results": "build/implement",
    "Add facets": "build/implement",
    "Mend the cache": "hotfix/triage",
  });
  await shop.complete("coder");
  await shop.claim("coder");
  await shop.fail("reviewer", "The review timed out.");
  await shop.fail("medic", "The cache server refused the connection.");
  await server.query('mutation { factoryScan(input: { factory: "shop" }) { __typename } }');
  await server.mutate("specialistSet", {
    factory: "shop",
    expectedVersion: 1,
    workflow: "hotfix",
    failureClass: "CONTRACT",
    agent: "checker",
  });

  type Found = { nodes: [{ id: string; run: { id: string } }] };
  const found = await server.query<Record<"asked" | "open" | "stuck" | "proposed", Found>>(`{
    asked: decisions(first: 1) { nodes { run { id } } }
    open: decisions(filter: { tier: PERSON }, first: 1) { nodes { id } }
    stuck: inbox(filter: { kind: DECISION }, first: 1) { nodes { id } }
    proposed: inbox(filter: { kind: PROPOSED_ITEMS }) { nodes { id } }
  }`);
  return {
    ...lists,
    "inbox-decision": `/inbox/${found.stuck.nodes[0].id}`,
    "inbox-proposal": `/inbox/${found.proposed.nodes[0].id}`,
    card: `${home}/cards/${card.id}`,
    order: `${home}/orders/${order}`,
    decision: `${home}/supervision/decisions/${found.open.nodes[0].id}`,
    "held-run": `${home}/runs/${held.run.id}`,
    "unconfirmed-run": `${home}/runs/${unconfirmed.run.id}`,
    "supervisor-run": `${home}/runs/${found.asked.nodes[0].run.id}`,
    missing: `${home}/runs/run_0`,
  };
}

/** Shows a screen, and waits until all of it has loaded. */
export async function show(page: Page, path: string) {
  await page.goto(new URL(path, page.url()).href);
  await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
  await expect(page.getByRole("main")).toHaveAttribute("aria-busy", "false");
  await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
  await expect(page.getByText("could not be loaded")).toBeHidden();
}

/** Checks what is shown with axe. With SCREENSHOTS set to a folder, it also leaves a picture there. */
export async function check(page: Page, name: string) {
  if (process.env.SCREENSHOTS)
    await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png`, fullPage: true });
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect
    .soft(
      serious.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html).join(" ")}`),
      name,
    )
    .toEqual([]);
}
