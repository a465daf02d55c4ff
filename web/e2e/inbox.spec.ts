import { choose, entryOf, expect, openEntry, test } from "./support/test";

test(
  "a decision says what happened and what was tried, and is settled in place",
  { tag: "@main" },
  async ({ page, shop, visit }) => {
    await shop.stuck("Fix the login page");
    await visit("/");
    await expect(page).toHaveTitle("(1) Inbox · Andon");
    await expect(page.getByRole("group", { name: "What happened" })).toContainText("could not resolve left-pad");
    await expect(page.getByRole("group", { name: "What was tried" }).getByRole("listitem")).toContainText([
      "Run at build/implement",
      "no retry here can mend that",
      "chief",
    ]);

    await choose(page, "Retry", { Guidance: "Pin left-pad to 1.3." });
    await expect(page.getByText("Nothing waits for you")).toBeVisible();
    await expect(page).toHaveTitle("Inbox · Andon");
    const { run } = await shop.claim("coder");
    expect(await shop.server.query(`{ run(id: "${run.id}") { guidance } }`)).toEqual({
      run: { guidance: "Pin left-pad to 1.3." },
    });
  },
);

test("the keyboard alone works through the inbox", async ({ page, shop, visit }) => {
  await shop.stuck("First");
  const { run } = await shop.attempt("Second", { clarification: { message: "Which account?" } });
  await visit("/");
  await expect(entryOf(page, "First").getByRole("radiogroup")).toBeVisible();

  await page.keyboard.press("j");
  await expect(entryOf(page, "Second").getByRole("radiogroup")).toBeVisible();
  await page.keyboard.press("1");
  await page.keyboard.type("The joint one, kept at 2 banks.");
  await page.keyboard.press("Control+Enter");
  await expect(entryOf(page, "First").getByRole("radiogroup")).toBeVisible();
  expect(await shop.runOf(run.id)).toEqual({
    status: "RUNNING",
    messages: [{ kind: "CLARIFY", text: "The joint one, kept at 2 banks." }],
  });

  await page.keyboard.type("go");
  await expect(page.getByRole("heading", { name: "Work orders" })).toBeVisible();
});

test("an approval shows the exact action and the observation, and works on a phone", async ({ page, shop, visit }) => {
  const { run } = await shop.awaitingApproval("Pay Northwind");
  await shop.stuck(
    "A title that is far too long for a narrow screen and has AnUnbreakableWordThatIsWiderThanAnyPhoneOnTheMarket",
  );
  await page.setViewportSize({ width: 390, height: 844 });
  await visit("/");
  const happened = page.getByRole("group", { name: "What happened" });
  await expect(happened).toContainText(/amount900.*invoice"1042".*to"Northwind"/);
  await expect(happened).toContainText("https://bank.example/transfer");
  await expect(happened).toContainText("900.00 due today");
  await expect(happened).toContainText("No action was dispatched");
  await expect(page.getByRole("radio")).toHaveCount(4);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);

  await choose(page, "Approve");
  await expect(page.getByRole("radio", { name: "Drop" })).toBeVisible();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  expect(await shop.runOf(run.id)).toMatchObject({ status: "RUNNING", messages: [{ kind: "APPROVE" }] });
});

test("a choice that was picked does not carry over to an action that the person has not seen", async ({
  page,
  shop,
  server,
  visit,
}) => {
  const { run } = await shop.awaitingApproval("Pay Northwind");
  await visit(`/factories/shop/runs/${run.id}`);
  await page.getByRole("radio", { name: "Approve" }).check();

  await server.post(`/api/v1/owner/runs/${run.id}/decline`, { message: "No." });
  const { credential } = await server.post<{ credential: string }>(`/api/v1/agent/runs/${run.id}/attach`, {});
  await server.post(
    "/api/v1/agent/attempts",
    { proposal: { action: "pay", arguments: { amount: 90000 } } },
    credential,
  );
  await expect(page.getByRole("region", { name: "Stop" })).toContainText("90000");
  await expect(page.getByRole("radio", { name: "Approve" })).not.toBeChecked();
});

test("an unconfirmed action can be retried only once it is reconciled", async ({ page, shop, visit }) => {
  const { run } = await shop.unconfirmed("Pay the window cleaner");
  await visit("/");
  const entry = await openEntry(page, "Pay the window cleaner");
  await expect(entry).toContainText("Execution unconfirmed");
  await expect(entry).not.toContainText("No action was dispatched");
  await expect(page.getByRole("radio", { name: /^Retry/ })).toBeHidden();

  await choose(page, "It happened", { "How do you know?": "It is on the statement." });
  await choose(page, "Retry");
  await expect(page.getByText("Nothing waits for you")).toBeVisible();
  expect(await shop.runOf(run.id)).toMatchObject({ status: "RUNNING", messages: [{ kind: "RECONCILE" }] });
});

test("a change made elsewhere arrives without a reload, also after the server was killed", async ({
  page,
  shop,
  server,
  visit,
}) => {
  await visit("/");
  await expect(page.getByText("Nothing waits for you")).toBeVisible();
  await page.evaluate(() => (document.body.dataset.unreloaded = "yes"));
  const { run } = await shop.attempt("Before", { clarification: { message: "Which account?" } });
  await expect(entryOf(page, "Before").getByRole("radiogroup")).toBeVisible();

  await server.kill();
  await expect(page.getByText("Connection lost")).toBeVisible();
  await expect(entryOf(page, "Before")).toBeVisible();
  const resumed = new Promise<void>((resolve) =>
    page.on("websocket", (socket) =>
      socket.on("framesent", ({ payload }) => /inboxFeed.*"after":"\w/.test(String(payload)) && resolve()),
    ),
  );
  await server.start();
  await resumed;
  await expect(page.getByText("Connection lost")).toBeHidden();

  await shop.stuck("After");
  await expect(entryOf(page, "After")).toBeVisible();
  await server.post(`/api/v1/owner/runs/${run.id}/clarify`, { message: "The joint one." });
  await expect(entryOf(page, "Before")).toContainText("This was settled");
  await expect(page).toHaveTitle("(1) Inbox · Andon");
  await expect(page.locator("body")).toHaveAttribute("data-unreloaded", "yes");
});

test("a notification's link leads through sign-in to its entry", async ({ page, shop, server, visit }) => {
  await shop.stuck("First");
  await shop.stuck("Second");
  const { inbox } = await server.query<{ inbox: { nodes: [{ id: string }] } }>("{ inbox(last: 1) { nodes { id } } }");
  await visit(`/inbox/${inbox.nodes[0].id}`);
  await expect(entryOf(page, "Second").getByRole("radiogroup")).toBeVisible();
  await expect(entryOf(page, "First").getByRole("radiogroup")).toBeHidden();
});
