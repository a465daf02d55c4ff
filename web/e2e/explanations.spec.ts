import { checkFit, longError, longName, show } from "./support/screens";
import type { Server } from "./support/server";
import { button, choose, confirm, entryOf, expect, openEntry, test } from "./support/test";

const home = "/factories/shop";
const addPerson = (server: Server, name: string) =>
  server.mutate<{ user: { id: string }; secret: string }>("userAdd", { name, role: "OPERATOR" }, "user { id } secret");

test("an order says what stands in its way, and a raised budget sets it going", async ({
  page,
  shop,
  server,
  visit,
}) => {
  const workOrderId = await shop.order(longName, { Index: "hotfix/triage", Rank: "hotfix/triage" });
  await server.mutate("workOrderBudgetSet", { workOrderId, budget: { runs: 1 } });
  await shop.complete("medic");
  await server.mutate("runClaim", { factory: "shop", queue: "medic" });
  await visit(`${home}/orders`);
  await expect(page.getByRole("table", { name: "Work orders" })).toContainText("Budget spent");
  await page.getByRole("link", { name: longName }).click();
  await expect(page.getByText("The budget is spent (runs: 1 of 1)")).toBeVisible();
  await expect(button(page, "Replan the rest")).toBeHidden();
  await checkFit(page, "order-spent");

  await test.step("without a retry, the inbox stops naming the old cap", async () => {
    await server.mutate("workOrderBudgetSet", { workOrderId, budget: { runs: 2 } });
    await show(page, "/");
    await expect(entryOf(page, "Rank")).toContainText("has since been raised");
    await expect(entryOf(page, "Rank").getByRole("group", { name: "What happened" })).not.toContainText("1 of 1");
  });
  await test.step("the dialog retries what the budget stopped", async () => {
    await button(page, "Change the budget").click();
    await page.getByRole("dialog").getByLabel("Runs").fill("5");
    await confirm(page, "Save");
    await expect(entryOf(page, "Rank")).toContainText("The choice was: retry. The budget was raised.");
    await shop.fail("medic");
  });
  await test.step("Replan is there, or the page says why not", async () => {
    await show(page, `${home}/orders/${workOrderId}`);
    await expect(button(page, "Replan the rest")).toBeVisible();
    await shop.redefine({ "  planner:\n": "  planner:\n    enabled: false\n" });
    await page.reload();
    await expect(page.getByText("Replan is not open: the planner's agent, planner, is disabled.")).toBeVisible();
    await expect(button(page, "Replan the rest")).toBeHidden();
    await server.query('mutation { factoryPause(input: { factory: "shop" }) { __typename } }');
    await page.reload();
    await expect(page.getByText("Nothing in this order goes on until it is resumed")).toBeVisible();
    await expect(page.getByText("Replan is not open: the factory is paused")).toBeVisible();
    await checkFit(page, "order-paused");
  });
});

test("an approval shows its amount, keeps a draft, and says who won a race and why it is back", async ({
  page,
  shop,
  server,
  visit,
}) => {
  const ada = await addPerson(server, "ada");
  await shop.attempt("Pay the rent", { clarification: { message: "Which account?" } });
  const { run } = await shop.awaitingApproval(longName);
  await visit("/");
  await expect(entryOf(page, longName)).toContainText('pay amount: 900, invoice: "1042", to: "Northwind"');
  await expect(page.getByLabel("Kind")).toContainText("DecideStalePaused: Approve, Answer");
  await checkFit(page, "inbox-collapsed");

  await test.step("a draft outlasts a visit to the run", async () => {
    await openEntry(page, longName);
    await page.getByRole("radio", { name: "Decline" }).check();
    await page.getByLabel("What should the agent do instead?").fill("Pay half now.");
    await page.getByRole("link", { name: "Inspect the run" }).click();
    await button(page, "Discard it").click();
    await page.goBack();
    await entryOf(page, longName).getByRole("radio", { name: "Decline" }).check();
    await expect(page.getByLabel("What should the agent do instead?")).toHaveValue("Pay half now.");
  });
  await test.step("the loser of a race is told who won", async () => {
    await page.route("**/graphql", async (route) => {
      if (route.request().postData()?.includes("mutation RunDecline")) await shop.approve(run.id, ada.secret);
      await route.fallback();
    });
    await choose(page, "Decline");
    await expect(page.getByText("already approved by ada").first()).toBeVisible();
    await expect(entryOf(page, longName)).toContainText("by ada. The action was approved.");
    await checkFit(page, "inbox-race-lost");
  });
  await test.step("an approval that lapsed says so", async () => {
    await server.query(`mutation { userRemove(input: { userId: "${ada.user.id}" }) { __typename } }`);
    await shop.proposeAgain(run.id);
    await show(page, "/");
    await expect(await openEntry(page, longName)).toContainText(
      /ada approved this.*no longer counts: they were removed/,
    );
    await checkFit(page, "inbox-lapsed");
  });
  await test.step("a later page that is cleared gives way to the first", async () => {
    type Listed = { inbox: { pageInfo: { endCursor: string } } };
    const { inbox } = await server.query<Listed>("{ inbox(first: 1) { pageInfo { endCursor } } }");
    await show(page, `/?kind=PAUSED_RUN&after=${inbox.pageInfo.endCursor}`);
    await expect(entryOf(page, "Pay the rent")).toBeHidden();
    await choose(page, "Approve");
    await expect(entryOf(page, "Pay the rent")).toBeVisible();
    await expect(page.getByLabel("Kind")).toHaveValue("PAUSED_RUN");
  });
});

test("a card tells its whole history, and offers only what is open", async ({ page, shop, server, visit }) => {
  const ada = await addPerson(server, "ada");
  const { card } = await shop.stuck(longName, longError);
  await visit(`${home}/cards/${card.id}`, ada.secret);
  const history = page.getByRole("region", { name: "History" });
  await expect(page.getByText("Escalate is not open: its decision already waits for a person")).toBeVisible();
  await expect(button(page, "Escalate")).toBeHidden();
  await history.getByRole("button", { name: "Show all" }).first().click();
  await expect(history.getByText("The end.").first()).not.toHaveClass(/clamp/);

  await server.mutate("cardEdit", { cardId: card.id, input: { ticket: 7 } }, "__typename", ada.secret);
  await server.query(
    `mutation { cardRestart(input: { cardIds: ["${card.id}"] }) { __typename } }`,
    {},
    await shop.token("OPERATOR", "night-bot"),
  );
  await server.mutate("cardEscalate", { cardId: card.id, reason: "It is urgent." }, "__typename", ada.secret);
  await button(page, "Send signal").click();
  await expect(page.getByRole("dialog").getByRole("option")).toHaveText(["shipped"]);
  await confirm(page, "Send");
  await expect(history).toContainText("Edited by ada");
  await expect(history).toContainText("Restarted at build/implement by night-bot");
  await expect(history).toContainText("raised by ada: It is urgent.");
  await expect(history).toContainText("Sent the signal shipped by ada");
  await checkFit(page, "card-history");

  await test.step("a calling card links to its children", async () => {
    const calls =
      "  audit:\n    intakes: [ask]\n    stations:\n      ask: { call: { intakes: [hotfix/triage], within: 1h }, next: done }\n";
    await shop.redefine({ "  hotfix:\n": `${calls}  hotfix:\n` });
    await shop.order("Audit", { "Check the books": "audit/ask" });
    await show(page, `${home}/cards/${(await shop.claim("medic")).run.card.id}`);
    await page.getByRole("link", { name: "Check the books" }).click();
    await expect(page.getByRole("table", { name: "Children" })).toContainText("hotfix/triage");
    await expect(page.getByText("Restart is not open: the card has live children")).toBeVisible();
    await expect(button(page, "Send signal")).toBeHidden();
    await checkFit(page, "card-children");
  });
  await test.step("a crowded station shows its stuck card", async () => {
    const titles = Array.from({ length: 101 }, (_, i) => [`Invoice ${i}`, "payments/pay"] as const);
    await shop.changeOrder("workOrderPause", await shop.order("Invoices", Object.fromEntries(titles)));
    await shop.order("Late", { "The stuck one": "payments/pay" });
    await shop.fail("payer");
    await show(page, home);
    await expect(page.locator(".station-cards").getByRole("link", { name: "The stuck one" })).toBeVisible();
  });
});
