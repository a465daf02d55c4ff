import type { Page } from "@playwright/test";
import { choose, entryOf, expect, openEntry, test } from "./support/test";

const payment = { action: "pay", arguments: { invoice: "77", amount: 40 } };
const choices = (page: Page) => page.getByRole("radiogroup").getByRole("strong");
const part = (page: Page, name: string) => page.getByRole("group", { name });
const emptied = (page: Page) => expect(page.getByText("Nothing waits for you")).toBeVisible();

test("a stale decision says what changed, and is put to its rung again", async ({ page, shop, model, visit }) => {
  model.meanwhile = () => shop.server.mutate("memorySet", { factory: "shop", name: "house-rules", text: "Be brief." });
  await shop.stuck("Fix the login page");
  await visit("/");
  await expect(entryOf(page, "Stale")).toBeVisible();
  await expect(part(page, "What happened")).toContainText("memory");
  await choose(page, "Ask again");
  await expect(entryOf(page, "Decide")).toBeVisible();
});

test("a superseded card is restarted only once what it dispatched is reconciled", async ({ page, shop, visit }) => {
  const { run } = await shop.attempt("Pay the rent", { claim: true, proposal: payment });
  await shop.server.mutate("cardEdit", { cardId: run.card.id, title: "Pay April's rent" });
  await visit("/");
  await expect(choices(page)).toHaveText(["It happened", "It did not happen", "Drop"]);
  await choose(page, "It happened", { "How do you know?": "It is on the statement." });
  await choose(page, "Restart");
  await emptied(page);
  expect((await shop.claim("payer")).run.card.id).toBe(run.card.id);
});

test("an overdue dispatch waits for its service, for which nobody stands in", async ({ page, shop, visit }) => {
  await shop.redefine({
    "effect: transaction,": "effect: transaction, service: bank,",
    "    rules:": "    receiptWithin: 1s\n    rules:",
  });
  const { permit } = await shop.attempt("Wire the deposit", { claim: true, proposal: payment });
  await visit("/?kind=DISPATCH");
  await choose(page, "It happened", { "How do you know?": "The landlord has it." });
  await expect(part(page, "Open now")).toContainText("Nothing, until");
  await expect(part(page, "What happened")).toContainText("receipt from the service bank");

  await visit("/?kind=PAUSED_RUN");
  await expect(choices(page)).toHaveText(["Revoke"]);
  const receipt = { actionDigest: permit?.actionDigest, status: "SUCCEEDED", reference: "TX-1" };
  await shop.server.post(
    `/api/v1/service/permits/${permit?.id ?? ""}/receipt`,
    receipt,
    await shop.token("SERVICE", "bank"),
  );
  await expect(choices(page)).toHaveText(["Retry", "Revoke"]);
});

test("receipts that contradict each other are settled by a person's statement", async ({ page, shop, visit }) => {
  const { permit, credential } = await shop.attempt("Pay the rent", { claim: true, proposal: payment });
  for (const status of ["FAILED", "SUCCEEDED"])
    await shop.server.post(`/api/v1/agent/permits/${permit?.id ?? ""}/receipt`, { status }, credential);
  await visit("/");
  await expect(part(page, "What happened")).toContainText(/of "Pay the rent" contradict.*Failed.*Succeeded/);
  await choose(page, "It happened", { "How do you know?": "It is on the statement." });
  await expect(page.getByText("This was settled")).toBeVisible();
});

test("an order that a supervisor paused shows its reason, and is resumed", async ({ page, shop, visit }) => {
  await shop.redefine({ "prefer: [ESCALATE]": "prefer: [PAUSE_WORK_ORDER]" });
  await shop.order("Ship search", { "Mend the cache": "hotfix/triage" });
  const { run, credential } = await shop.claim("medic");
  await shop.server.mutate(
    "runFail",
    { runId: run.id, code: "TIMEOUT", message: "No reply." },
    "__typename",
    credential,
  );
  await visit("/");
  await expect(part(page, "What was tried")).toContainText("Pause work order");
  await expect(choices(page)).toHaveText(["Resume", "Cancel order"]);
  await choose(page, "Resume");
  await expect(page.getByText("Resumed")).toBeVisible();
});

test("an order with no live card is offered a replan only if it may have one", async ({ page, shop, visit }) => {
  await shop.partiallyMet();
  await visit("/");
  await choose(page, "Drop");
  await expect(page.getByText("Decided: Drop")).toBeVisible();
  await openEntry(page, "Order Release 4.2");
  await expect(choices(page)).toHaveText(["Replan the rest", "Cancel order"]);
  await shop.redefine({ "autonomy: suggest": "autonomy: off" });
  await expect(choices(page)).toHaveText(["Cancel order"]);
  await choose(page, "Cancel order");
  await emptied(page);
});

test("an approval in a paused order says why it cannot be given", async ({ page, shop, visit }) => {
  const { order } = await shop.awaitingApproval("Pay Northwind");
  await shop.changeOrder("workOrderPause", order);
  await visit("/");
  await expect(part(page, "Open now")).toContainText("Its work order is paused");
  await expect(choices(page)).toHaveText(["Revoke"]);
  await shop.changeOrder("workOrderResume", order);
  await expect(choices(page)).toHaveText(["Approve", "Decline", "Allow like calls", "Revoke"]);
});

test("a decision after a denial shows the action that was denied", async ({ page, shop, visit }) => {
  await shop.redefine({ "- ask:": "- deny:" });
  await shop.awaitingApproval("Pay Northwind");
  await visit("/");
  await expect(part(page, "What happened")).toContainText(/amount900.*No action was dispatched/s);
  await expect(page.getByRole("radio", { name: /^Approve/ })).toBeHidden();
  await choose(page, "Drop");
  await expect(entryOf(page, "Order")).toBeVisible();
});

test("a decision shows a dispatch on another card of its piece, and opens up once that is reconciled", async ({
  page,
  shop,
  visit,
}) => {
  await shop.redefine({
    "workflows:": `workflows:
  both:
    intakes: [split]
    stations:
      split: { call: { intakes: [payments/pay, hotfix/triage], within: 1h }, next: done }`,
  });
  await shop.order("Close the month", { "Close April": "both/split" });
  const { credential } = await shop.claim("payer");
  await shop.server.post("/api/v1/agent/attempts", { claim: true, proposal: payment }, credential);
  await shop.fail("medic");
  await visit("/");
  await expect(part(page, "What happened")).toContainText(/can run again.*invoice"77"/);
  await expect(page.getByRole("radio", { name: /^Retry/ })).toBeHidden();
  await choose(page, "It happened", { "How do you know?": "It is on the statement." });
  await choose(page, "Retry");
  await emptied(page);
});
