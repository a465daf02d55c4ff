import type { Page } from "@playwright/test";
import type { Shop } from "./support/shop";
import { choose, confirm, entryOf, expect, test } from "./support/test";

const payment = { action: "pay", arguments: { invoice: "77", amount: 40 } };
const happened = (page: Page) => page.getByRole("group", { name: "What happened" });
const stop = (page: Page) => page.getByRole("region", { name: "Stop" });

/** A run that is paused over a payment, of which robin has stated that it happened. */
async function confirmedByRobin(shop: Shop) {
  const { run, permit } = await shop.unconfirmed("Pay the window cleaner");
  const statement = { runId: run.id, permitId: permit?.id, happened: true, note: "It is on the statement." };
  await shop.server.mutate("runReconcile", statement, "__typename", await shop.token("OPERATOR", "robin"));
  return { run, permitId: permit?.id };
}

test("a reconciled payment stays in view with the statement, and is no longer unknown", async ({
  page,
  shop,
  visit,
}) => {
  const { run } = await shop.unconfirmed("Pay the window cleaner");
  await visit("/");
  await choose(page, "It happened", { "How do you know?": "It is on the statement." });
  const told = /invoice"77".*It happened.*owner.*It is on the statement\./;
  const doubt = /unknown|unconfirmed|may have happened/i;
  await expect(happened(page)).toContainText(told);
  await expect(entryOf(page, "Pay the window cleaner")).not.toContainText(doubt);

  await visit("/factories/shop/runs");
  await expect(page.getByRole("table")).toContainText("outcome is now known");
  await visit(`/factories/shop/runs/${run.id}`);
  await expect(stop(page)).toContainText(told);
  await expect(stop(page)).not.toContainText(doubt);
  await choose(page, "Retry");
  await expect(page.getByRole("radio")).toHaveCount(0);
  await expect(stop(page)).toContainText(told);
});

test("a revoked run's payment is in the inbox at once, and stays in its entry once settled", async ({
  page,
  shop,
  visit,
}) => {
  await shop.unconfirmed("Pay the window cleaner");
  await visit("/");
  await choose(page, "Revoke");
  await expect(page.getByText("Revoked", { exact: true }).first()).toBeVisible();
  await visit("/?kind=DISPATCH");
  await choose(page, "It did not happen", { "How do you know?": "The bank has no record." });
  await expect(page.getByText("This was settled")).toBeVisible();
  await expect(page.getByRole("group", { name: "Dispatched" })).toContainText(/invoice"77".*The bank has no record/);
});

test("a wrong statement is corrected by a later one, and both stay on record", async ({ page, shop, visit }) => {
  const { permitId } = await confirmedByRobin(shop);
  await visit("/");
  await page.getByRole("button", { name: "Correct the statement" }).click();
  await page.keyboard.type("That was invoice 71.");
  await confirm(page, "It did not happen after all");
  await expect(happened(page)).toContainText(
    /It happened, since corrected.*robin.*It did not happen.*owner.*invoice 71/,
  );
  expect(await shop.server.query(`{ node(id: "${permitId ?? ""}") { ... on Permit { outcome } } }`)).toEqual({
    node: { outcome: "FAILED" },
  });
});

test("a repeat of a confirmed payment leads with who confirmed it and when", async ({ page, shop, server, visit }) => {
  const { run } = await confirmedByRobin(shop);
  await server.post(`/api/v1/owner/runs/${run.id}/retry`, {});
  const { credential } = await server.post<{ credential: string }>(`/api/v1/agent/runs/${run.id}/attach`, {});
  await server.post("/api/v1/agent/attempts", { proposal: payment }, credential);
  const lead = String.raw`robin confirmed on \w+ \d+, \d{4}, \d+:\d\d.* that this has already been done`;

  await visit("/");
  await expect(happened(page)).toContainText(new RegExp(`^What happened${lead}.*It is on the statement`));
  await expect(page.getByRole("radio", { name: "Approve Have this action done a second time" })).toBeVisible();
  await expect(page.getByText("No action was dispatched")).toBeHidden();
  await visit(`/factories/shop/runs/${run.id}`);
  await expect(stop(page)).toContainText(new RegExp(lead));
  await expect(page.getByText("No action was dispatched")).toBeHidden();
});

test("an approval that expired unused comes back with its action", async ({ page, shop, visit }) => {
  await shop.redefine({ "    rules:": "    approvalLifetime: 1s\n    rules:" });
  const { run } = await shop.awaitingApproval("Pay Northwind");
  await shop.server.mutate("runApprove", { runId: run.id, actionDigest: await heldDigest(shop, run.id) });
  await visit("/");
  await expect(happened(page)).toContainText(/amount900.*APPROVAL_UNUSED.*Its agent may have gone/s);
  await expect(page.getByRole("radiogroup").getByRole("strong")).toHaveText([
    "Approve",
    "Decline",
    "Allow like calls",
    "Revoke",
  ]);
});

async function heldDigest({ server }: Shop, id: string) {
  type Held = { run: { heldProposal: { actionDigest: string } } };
  return (await server.query<Held>(`{ run(id: "${id}") { heldProposal { actionDigest } } }`)).run.heldProposal
    .actionDigest;
}
