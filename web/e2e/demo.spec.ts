import { choose, entryOf, expect, movedOnFrom, openEntry, test } from "./support/test";

test("the demo's link signs a person in, once, and they settle what it left", async ({ page, browser, demo }) => {
  const link = await demo.printed(/(http\S+#link=\w+)\n/);
  await page.goto(link);
  await expect(page).toHaveTitle("(3) Inbox · Andon");
  expect(page.url()).not.toContain("link=");

  await openEntry(page, "Pay April's rent");
  await expect(entryOf(page, "Pay April's rent")).toContainText("Harbour Lettings");
  await choose(page, "Approve");
  await demo.printed(/(\(local\) approves[^]*reports:)/);
  await movedOnFrom(page, "Pay April's rent");

  await openEntry(page, "Total April's West ledger");
  await expect(entryOf(page, "Total April's West ledger")).toContainText("This station has no policy");
  await expect(entryOf(page, "Total April's West ledger")).not.toContainText("Execution unconfirmed");
  await choose(page, "Answer", { "Your message": "Use the audited one." });
  await demo.printed(/(answers: Use the audited one)/);
  await movedOnFrom(page, "Total April's West ledger");

  await openEntry(page, "Total April's East ledger");
  await choose(page, "Drop");
  await expect(page.getByRole("heading", { name: "Total April's East ledger" })).toBeHidden();

  const another = await browser.newPage();
  await another.goto(link);
  await expect(another.getByRole("alert")).toContainText("has been used or has expired");
  await another.close();
});
