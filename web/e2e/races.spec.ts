import type { Page } from "@playwright/test";
import { choose, entryOf, expect, openEntry, test } from "./support/test";

/** Lets the next request for an operation reach the server, and keeps its answer from the page until it is released. */
async function holdAnswer(page: Page, operation: string) {
  const [answered, released] = [new EventTarget(), new EventTarget()];
  const signalled = (target: EventTarget) => new Promise((resolve) => target.addEventListener("signal", resolve));
  const [wasAnswered, wasReleased] = [signalled(answered), signalled(released)];
  let taken = false;
  await page.route("**/graphql", async (route) => {
    if (taken || !route.request().postData()?.includes(operation)) return route.fallback();
    taken = true;
    const response = await route.fetch({ headers: await route.request().allHeaders() });
    answered.dispatchEvent(new Event("signal"));
    await wasReleased;
    await route.fulfill({ response });
  });
  return { answered: wasAnswered, release: () => released.dispatchEvent(new Event("signal")) };
}

test("a slow answer does not take a person from the entry that they have moved to", async ({ page, shop, visit }) => {
  // Three that failed alike would hold their queue.
  for (const title of ["First", "Second", "Third"]) await shop.stuck(title, `The tool lib${title} is missing.`);
  await visit("/");
  const held = await holdAnswer(page, "mutation DecisionResolve");
  await choose(page, "Retry");
  await held.answered;
  await openEntry(page, "Third");
  await page.getByRole("radio", { name: /^Retry/ }).check();
  await page.getByLabel("Guidance").fill("Pin left-pad.");
  held.release();
  await expect(page.getByText("Decided: Retry")).toBeVisible();

  // What was typed also outlasts a change of mind.
  await entryOf(page, "Third")
    .getByRole("radio", { name: /^Handoff/ })
    .check();
  await expect(page.getByLabel("Guidance")).toHaveValue("Pin left-pad.");
});

test("a change made while a screen first loads is not missed", async ({ page, shop, visit }) => {
  await visit("/tokens");
  const held = await holdAnswer(page, "query Inbox(");
  await page.getByRole("link", { name: "Inbox" }).click();
  await held.answered;
  await shop.attempt("Pay the rent", { clarification: { message: "Which account?" } });
  await expect(page).toHaveTitle("(1) Inbox · Andon");
  held.release();
  await expect(entryOf(page, "Pay the rent")).toBeVisible();
});

test("an observation that could not be read arrives without any event", async ({ page, shop, visit }) => {
  await shop.awaitingApproval("Pay Northwind");
  await page.route("**/graphql", (route) =>
    route.request().postData()?.includes("query Observation") ? route.abort() : route.fallback(),
  );
  await visit("/");
  await expect(page.getByRole("alert")).toContainText("The server did not answer");
  await page.unrouteAll();
  await expect(page.getByText("900.00 due today")).toBeVisible();
});

test("a change that is in no feed arrives by itself", async ({ page, shop, visit }) => {
  await page.clock.install();
  await visit("/tokens");
  await expect(page.getByRole("table")).toBeVisible();
  await shop.token("VIEWER", "latecomer");
  await page.clock.fastForward(30_000);
  await expect(page.getByRole("table")).toContainText("latecomer");
});

test("a screen that can no longer be read says that it may be out of date", async ({ page, shop, visit }) => {
  await visit("/");
  await expect(page.getByText("Nothing waits for you")).toBeVisible();
  await page.route("**/graphql", (route) => route.abort());
  await shop.awaitingApproval("Pay Northwind");
  await expect(page.getByText("may be out of date. The server did not answer")).toBeVisible();
  await page.unrouteAll();
  await expect(entryOf(page, "Pay Northwind")).toBeVisible();
  await expect(page.getByText("may be out of date")).toBeHidden();
});
