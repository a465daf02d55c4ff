import type { Page } from "@playwright/test";
import { lists, show } from "./support/screens";
import { test } from "./support/team";
import { button, choose, confirm, entryOf, expect, movedOnFrom, openEntry } from "./support/test";

/** Holds back a page's mutation until the other person has done something, so that it loses the race. */
async function losingTo(page: Page, mutation: string, winner: () => Promise<void>) {
  await page.route("**/graphql", async (route) => {
    if (route.request().postData()?.includes(`mutation ${mutation}`)) await winner();
    await route.fallback();
  });
}

test("one person places an order, and the other sees it paused, given more budget and finished", async ({
  meetAt,
  shop,
}) => {
  const { ada, bob } = await meetAt(lists.orders);
  await expect(bob.getByText("No work orders yet")).toBeVisible();
  await ada.getByRole("link", { name: "New work order" }).click();
  await ada.getByLabel("Goal").fill("Ship search");
  await ada.getByRole("button", { name: "Add an item" }).click();
  for (const [i, title] of ["Index the catalog", "Rank the results"].entries()) {
    await ada.getByLabel("What is to be done").nth(i).fill(title);
    await ada.getByLabel("Starts at").nth(i).selectOption("hotfix/triage");
  }
  await ada.getByText("Budget and autonomy").click();
  await ada.getByLabel("Runs").fill("1");
  await button(ada, "Place the order").click();
  await bob.getByRole("link", { name: "Ship search" }).click();
  await expect(bob.getByRole("main")).toContainText("Ordered byada@example.com");

  await test.step("a pause and its end reach the other screen", async () => {
    await button(ada, "Pause").click();
    await confirm(ada, "Pause");
    await expect(bob.getByText("This order is paused")).toBeVisible();
    await expect(button(bob, "Pause")).toBeHidden();
    await button(bob, "Resume").click();
    await confirm(bob, "Resume");
    await expect(button(ada, "Pause")).toBeVisible();
    await expect(ada.getByText("This order is paused")).toBeHidden();
  });
  await test.step("so does a raised budget", async () => {
    await shop.complete("medic");
    await shop.server.mutate("runClaim", { factory: "shop", queue: "medic" });
    await expect(ada.getByText("The budget is spent (runs: 1 of 1)")).toBeVisible();
    await expect(bob.getByRole("table", { name: "What needs you" })).toContainText("Rank the results");
    await button(bob, "Budget").click();
    await bob.getByRole("dialog").getByLabel("Runs").fill("5");
    await confirm(bob, "Save");
    await expect(ada.getByRole("main")).toContainText("Budgetruns 5");
    await expect(ada.getByText("The budget is spent")).toBeHidden();
  });
  await test.step("both see it finish, and lose its controls", async () => {
    await shop.complete("medic");
    for (const page of [ada, bob]) {
      await expect(page.getByText("Completed", { exact: true })).toBeVisible();
      await expect(page.getByRole("group", { name: "Done" })).toContainText(/2 of 2.*of work in 2 runs/);
      await expect(button(page, "Cancel order")).toBeHidden();
    }
  });
  await test.step("a factory's pause says whose it is", async () => {
    await Promise.all([show(ada, lists.factory), show(bob, lists.factory)]);
    await button(ada, "Pause factory").click();
    await confirm(ada, "Pause");
    await expect(bob.getByText(/ada@example.com paused this factory on .*\d:\d\d/)).toBeVisible();
    await button(bob, "Resume factory").click();
    await confirm(bob, "Resume");
    await expect(button(ada, "Pause factory")).toBeVisible();
    await expect(ada.getByText("paused this factory")).toBeHidden();
  });
});

test("two people work through one inbox, and the loser of each race is told who won", async ({ meetAt, shop }) => {
  const [first, second] = [await shop.awaitingApproval("Pay Northwind"), await shop.awaitingApproval("Pay Contoso")];
  await shop.stuck("Fix the login page");
  const { ada, bob } = await meetAt("/");
  const decline = (page: Page) => choose(page, "Decline", { "What should the agent do instead?": "Wait." });

  await test.step("an approval beats a refusal", async () => {
    await losingTo(bob, "RunDecline", async () => {
      await choose(ada, "Approve");
      await movedOnFrom(ada, "Pay Northwind");
    });
    await decline(bob);
    await expect(bob.getByText("already approved by ada@example.com").first()).toBeVisible();
    await expect(entryOf(bob, "Pay Northwind")).toContainText("by ada@example.com. The action was approved.");
    await bob.unrouteAll({ behavior: "wait" });
    await button(bob, "Discard it").click();
  });
  await test.step("a refusal beats an approval", async () => {
    await Promise.all([openEntry(ada, "Pay Contoso"), openEntry(bob, "Pay Contoso")]);
    await losingTo(ada, "RunApprove", async () => {
      await decline(bob);
      await movedOnFrom(bob, "Pay Contoso");
    });
    await choose(ada, "Approve");
    await expect(ada.getByText("already declined by bob@example.com").first()).toBeVisible();
    await expect(entryOf(ada, "Pay Contoso")).toContainText("by bob@example.com. The action was declined.");
  });
  await test.step("a card's decision is made once", async () => {
    await Promise.all([openEntry(ada, "Fix the login page"), openEntry(bob, "Fix the login page")]);
    await losingTo(bob, "DecisionResolve", async () => {
      await choose(ada, "Retry");
      await movedOnFrom(ada, "Fix the login page");
    });
    await choose(bob, "Drop");
    await expect(bob.getByText("ada@example.com chose RETRY").first()).toBeVisible();
    await expect(entryOf(bob, "Fix the login page")).toContainText("by ada@example.com. The choice was: retry.");
  });
  expect(await shop.runOf(first.run.id)).toMatchObject({ messages: [{ kind: "APPROVE" }] });
  expect(await shop.runOf(second.run.id)).toMatchObject({ messages: [{ kind: "DECLINE" }] });

  await test.step("each finds what the other did", async () => {
    await ada.getByRole("link", { name: "Settled entries" }).click();
    await expect(ada.getByRole("table", { name: "Settled entries" }).locator("tbody tr")).toContainText([
      /Fix the login page.*retry.*ada@/,
      /Pay Contoso.*declined.*bob@/,
      /Pay Northwind.*approved.*ada@/,
    ]);
    await show(bob, `${lists.activity}?action=pay`);
    await shop.proposeAgain(first.run.id);
    await expect(bob.getByRole("table", { name: "Activity" })).toContainText(/Pay Northwind.*ada@example.com/);
    await bob.keyboard.press("Control+k");
    await bob.getByRole("combobox", { name: "Search" }).fill("login");
    await bob.getByRole("group", { name: "Cards" }).getByRole("option").click();
    await expect(bob.getByRole("region", { name: "History" })).toContainText("ada@example.com");
  });
});
