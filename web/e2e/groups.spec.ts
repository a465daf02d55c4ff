import { describeSums } from "../src/inbox/sums";
import { check } from "./support/screens";
import { choose, entryOf, expect, test } from "./support/test";

test("like entries are one line, and only those that were shown and ticked are approved", async ({
  page,
  shop,
  server,
  visit,
}) => {
  async function hold(to: string) {
    const { run } = await shop.attempt(`Pay ${to}`, { proposal: { action: "pay", arguments: { to, amount: 900 } } });
    return run.id;
  }
  await hold("Al");
  const ada = await hold("Ada");
  await visit("/");
  const lines = page.getByRole("list", { name: "Inbox" }).locator("> li");
  await expect(lines).toHaveCount(2);
  const [bo, cy, di] = [await hold("Bo"), await hold("Cy"), await hold("Di")];
  await expect(entryOf(page, "Pay Al").getByRole("link", { name: "5 alike" })).toBeVisible();
  await expect(entryOf(page, "Pay Ada")).not.toContainText("Settled");
  await page.reload();
  await expect(lines).toHaveCount(1);
  await choose(page, "Approve");
  await expect(entryOf(page, "Pay Ada").getByRole("group", { name: "Open now" })).toBeVisible();
  await check(page, "inbox-folded");

  await page.getByRole("link", { name: "4 alike" }).click();
  const members = page.getByRole("list", { name: "Like entries" }).locator("> li");
  await expect(members).toContainText([/to"Ada"/, /to"Bo"/, /to"Cy"/, /to"Di"/]);
  await expect(page.getByText("Sum of amount: 3,600")).toBeVisible();
  await page.getByRole("checkbox", { name: "Include Pay Cy" }).uncheck();
  await expect(page.getByText("Sum of amount: 2,700")).toBeVisible();
  const late = await hold("Mallory");
  await server.post(`/api/v1/owner/runs/${bo}/decline`, { message: "No." });
  await choose(page, "Approve (3)");
  await expect(page.getByRole("group", { name: "Settle together" })).toContainText("did not work for 1 of 3");
  await expect(members).toContainText([/Approved/, /Refused/, /Pay Cy/, /Approved/]);
  await check(page, "inbox-group-refused");
  const told = async (id: string) => (await shop.runOf(id)).messages.map(({ kind }) => kind).join();
  expect(await Promise.all([ada, bo, cy, di, late].map(told))).toEqual(["APPROVE", "DECLINE", "", "APPROVE", ""]);

  await page.getByRole("button", { name: "Read again" }).click();
  await expect(members).toHaveCount(2);
  await choose(page, "Decline (2)", { "What should the agent do instead?": "Ask for an invoice." });
  await expect(members).toContainText([/Declined/, /Declined/]);
  await page.getByRole("main").getByRole("link", { name: "Inbox" }).click();
  await expect(page.getByText("Nothing waits for you")).toBeVisible();
});

test("amounts are added exactly, each currency by itself, and other numbers are not", () => {
  const sums = describeSums([
    { invoice: 7, amount: 0.1, currency: "EUR" },
    { invoice: 8, amount: 0.2, currency: "EUR", fee: { price: "9007199254740993.05" } },
    { amount: "-0.50", currency: "USD" },
    { amount: "a lot" },
  ]);
  expect(sums).toEqual([
    "Sum of amount in EUR: 0.30, from 2 of the 4",
    "Sum of fee.price in EUR: 9,007,199,254,740,993.05, from 1 of the 4",
    "Sum of amount in USD: -0.50, from 1 of the 4",
  ]);
});

test("unlike currencies are never added, wherever an action names them", () => {
  const sumsOf = (pay: (currency: string) => unknown) => describeSums([pay("USD"), pay("JPY")]).join("; ");
  for (const pay of [
    (currency: string) => ({ amount: 5, source_currency: currency }),
    (currency: string) => ({ amount: 5, ccy: currency }),
    (currency: string) => ({ amount: { value: 5 }, currency }),
    (currency: string) => ({ amount: 5, currency: { code: currency } }),
    (currency: string) => ({ amount: 5, currency_from: "EUR", currency_to: currency }),
  ]) {
    expect.soft(sumsOf(pay)).toMatch(/^Sum of .*USD.*: 5, from 1 of the 2; Sum of .*JPY.*: 5, from 1 of the 2$/);
  }
  expect(describeSums([840, 392].map((currency) => ({ amount: 5, currency })))).toHaveLength(2);
});

test("a number is no amount just because its name has such a word in it", () => {
  const others = { cost_center: 4410, priceId: "77", recents: 3, totalPages: 9, price: { id: 4 }, cost: { code: 8 } };
  const amounts = { amountCents: 5, unit_price: 2, SUBTOTAL: 3, amount_usd: 6, total: { value: 4 } };
  expect(describeSums([{ ...others, ...amounts }])).toEqual([
    "Sum of amountCents: 5",
    "Sum of unit_price: 2",
    "Sum of SUBTOTAL: 3",
    "Sum of amount_usd: 6",
    "Sum of total.value: 4",
  ]);
});
