import type { Page } from "@playwright/test";
import type { Shop } from "./support/shop";
import { entryOf, expect, openEntry, test } from "./support/test";

const radio = (page: Page, label: string) => page.getByRole("radio", { name: new RegExp(`^${label}`) });
const unsent = (page: Page) => page.getByRole("region", { name: "Unsent text" });
const untouched = { status: "PAUSED", messages: [] };

/** Collects the names of the mutations that the page sends from now on. */
function mutationsOf(page: Page): string[] {
  const sent: string[] = [];
  page.on("request", (request) => sent.push(...(/mutation (\w+)/.exec(request.postData() ?? "")?.slice(1) ?? [])));
  return sent;
}

async function press(page: Page, ...keys: string[]) {
  for (const key of keys) await page.keyboard.press(key);
}

/** Keys that are mostly shortcuts, the same for the same seed. */
function arbitraryKeys(seed: number): string[] {
  const keys = "1 2 3 4 9 j k g i o r ? , x Space Enter ArrowUp ArrowDown ArrowLeft ArrowRight".split(" ");
  let state = seed * 7919;
  return Array.from({ length: 30 }, () => keys[(state = (state * 48271) % 2147483647) % keys.length] ?? "");
}

async function declineAndAskAgain({ server }: Shop, runId: string) {
  await server.post(`/api/v1/owner/runs/${runId}/decline`, { message: "No." });
  const { credential } = await server.post<{ credential: string }>(`/api/v1/agent/runs/${runId}/attach`, {});
  const proposal = { action: "pay", arguments: { amount: 90000 } };
  await server.post("/api/v1/agent/attempts", { proposal }, credential);
}

for (const by of ["its number", "a click"]) {
  test(`a note with a digit in it goes with the choice that was picked by ${by}`, async ({ page, shop, visit }) => {
    const { run } = await shop.awaitingApproval("Pay Northwind");
    await visit("/");
    await expect(radio(page, "Decline")).toBeVisible();
    await (by === "a click" ? page.getByText("The run goes on without it").click() : press(page, "2"));
    await page.keyboard.type("Pay only ");
    await page.getByText("900.00 due today").click(); // As if to copy from it.
    await page.keyboard.type("100 now");
    await press(page, "Control+Enter");
    await expect.poll(() => shop.runOf(run.id)).toMatchObject({ messages: [{ text: "Pay only 100 now" }] });
    expect((await shop.runOf(run.id)).messages[0]?.kind).toBe("DECLINE");
  });
}

const interruptions: Record<string, (page: Page) => Promise<unknown>> = {
  "an input method's Escape": (page) =>
    page.getByLabel("What should the agent do").dispatchEvent("keydown", { key: "Escape", isComposing: true }),
  "a click that leaves it on the screen": (page) => page.getByRole("button", { name: "Switch theme" }).click(),
};
for (const [by, interrupt] of Object.entries(interruptions)) {
  test(`a note goes on after ${by}`, async ({ page, shop, visit }) => {
    const { run } = await shop.awaitingApproval("Pay Northwind");
    await visit("/");
    await openEntry(page, "Pay Northwind");
    await press(page, "2");
    await page.keyboard.type("Pay only ");
    await interrupt(page);
    await page.keyboard.type("100 now");
    await press(page, "Control+Enter");
    await expect
      .poll(() => shop.runOf(run.id))
      .toMatchObject({ messages: [{ kind: "DECLINE", text: "Pay only 100 now" }] });
  });
}

test("no typing after a pick changes it, sends it or leaves the screen", async ({ page, shop, server, visit }) => {
  const held = await shop.awaitingApproval("Pay Northwind");
  await shop.stuck("Fix the login page");
  await shop.unconfirmed("Pay the window cleaner");
  type Ids = { nodes: { id: string }[] };
  const found = await server.query<{ inbox: Ids; decisions: Ids }>(
    "{ inbox { nodes { id } } decisions(filter: { tier: PERSON }) { nodes { id } } }",
  );
  const screens = [
    ...found.inbox.nodes.map(({ id }) => `/inbox/${id}`),
    ...found.decisions.nodes.map(({ id }) => `/factories/shop/supervision/decisions/${id}`),
    `/factories/shop/runs/${held.run.id}`,
  ];
  const sent = mutationsOf(page);
  let seed = 0;
  for (const screen of screens) {
    await visit(screen);
    await expect(page.getByRole("radio").first()).toBeVisible();
    for (const [i, choice] of (await page.getByRole("radio").all()).entries()) {
      await press(page, "Escape", String(i + 1), ...arbitraryKeys(++seed));
      await expect(choice, `seed ${seed}`).toBeChecked();
      expect({ sent, at: page.url() }, `seed ${seed}`).toEqual({ sent: [], at: server.url + screen });
      await expect(page.getByRole("dialog")).toBeHidden();
    }
  }
});

for (const [when, typed, kept] of [
  ["no choice is picked", "Pay only 100 now", "Pay only 100 now"],
  ["the picked choice takes no note", "12 invoices match", "2 invoices match"],
] as const) {
  test(`text that is typed when ${when} is kept, and confirms nothing`, async ({ page, shop, visit }) => {
    const { run } = await shop.awaitingApproval("Pay Northwind");
    await visit("/");
    await expect(radio(page, "Approve")).toBeVisible();
    const sent = mutationsOf(page);
    await page.keyboard.type(typed);
    await press(page, "Control+Enter");
    await expect(unsent(page).getByRole("textbox")).toHaveValue(kept);
    await expect(radio(page, "Decline")).not.toBeChecked();
    expect(sent).toEqual([]);

    await press(page, "Escape", "1", "Control+Enter");
    await expect.poll(() => shop.runOf(run.id)).toMatchObject({ messages: [{ kind: "APPROVE" }] });
  });
}

test("the arrows go through the choices, Enter sends none, and typing goes to the note", async ({
  page,
  shop,
  visit,
}) => {
  await shop.awaitingApproval("Pay Northwind");
  await visit("/");
  const sent = mutationsOf(page);
  await radio(page, "Approve").focus();
  await press(page, "Space", "Enter", "ArrowDown", "ArrowDown", "Enter", "ArrowUp");
  await page.keyboard.type("100 is enough");
  await expect(page.getByLabel("What should the agent do")).toHaveValue("100 is enough");
  expect(sent).toEqual([]);
});

for (const [screen, before] of [
  ["/", "Pay only "],
  ["/?kind=PAUSED_RUN", "Pay only "],
  ["/", ""],
] as const) {
  test(`at ${screen}, when a colleague settles the entry after "${before}", the rest acts on no other`, async ({
    page,
    shop,
    server,
    visit,
  }) => {
    const first = await shop.awaitingApproval("First");
    const second = await shop.awaitingApproval("Second");
    await visit(screen);
    await expect(radio(page, "Decline")).toBeVisible();
    await page.keyboard.type(`2${before}`);
    await server.post(`/api/v1/owner/runs/${first.run.id}/decline`, { message: "No." });
    await expect(entryOf(page, "First")).toContainText("This was settled");

    const sent = mutationsOf(page);
    await page.keyboard.type("j");
    await expect(unsent(page)).toContainText("was settled or changed while you typed");
    await page.keyboard.type("ust 100");
    await press(page, "Control+Enter");
    await expect(unsent(page).getByRole("textbox")).toHaveValue(`${before}just 100`);
    expect(sent).toEqual([]);
    expect(await shop.runOf(second.run.id)).toEqual(untouched);
  });
}

test("when a run stops anew in mid-typing, the rest of the note does not approve that", async ({
  page,
  shop,
  visit,
}) => {
  const { run } = await shop.awaitingApproval("Pay Northwind");
  await visit(`/factories/shop/runs/${run.id}`);
  await expect(radio(page, "Decline")).toBeVisible();
  await page.keyboard.type("2Pay only ");
  await declineAndAskAgain(shop, run.id);
  await expect(page.getByRole("region", { name: "Stop" })).toContainText("90000");

  const sent = mutationsOf(page);
  await page.keyboard.type("100");
  await press(page, "Control+Enter");
  await expect(unsent(page).getByRole("textbox")).toHaveValue("Pay only 100");
  expect(sent).toEqual([]);
});

test("a note that is refused because a colleague was first is kept", async ({ page, shop, server, visit }) => {
  const { run } = await shop.awaitingApproval("Pay Northwind");
  await visit("/");
  await page.route("**/graphql", async (route) => {
    if (route.request().postData()?.includes("mutation RunDecline"))
      await server.post(`/api/v1/owner/runs/${run.id}/decline`, { message: "No." });
    await route.fallback();
  });
  await expect(radio(page, "Decline")).toBeVisible();
  await page.keyboard.type("2Pay only 100");
  await press(page, "Control+Enter");
  await expect(unsent(page).getByRole("textbox")).toHaveValue("Pay only 100");
});

test("a choice that takes another's place cannot be picked until the person has read it", async ({
  page,
  shop,
  visit,
}) => {
  const { order } = await shop.awaitingApproval("Pay Northwind");
  await visit("/");
  await expect(radio(page, "Approve")).toBeVisible();
  await shop.changeOrder("workOrderPause", order);
  await expect(radio(page, "Approve")).toBeHidden();
  await press(page, "1", "Control+Enter");
  await expect(radio(page, "Revoke")).not.toBeChecked();
  await page.getByRole("button", { name: "I have read it" }).click();

  await shop.changeOrder("workOrderResume", order);
  await expect(radio(page, "Approve")).toBeDisabled();
  await page.getByRole("button", { name: "I have read it" }).click();
  await radio(page, "Approve").check();
});

test("no entry moves when a colleague settles those above it", async ({ page, shop, server, visit }) => {
  const runs = [];
  for (const title of ["First", "Second"]) runs.push((await shop.awaitingApproval(title)).run);
  await shop.stuck("Third");
  await visit("/");
  await expect(await openEntry(page, "Second")).toContainText(/900.00 due today.*Nothing came before/s);
  await expect(page.getByRole("main")).toHaveAttribute("aria-busy", "false");
  const aimedAt = await entryOf(page, "Third").boundingBox();
  for (const { id } of runs) await server.post(`/api/v1/owner/runs/${id}/decline`, { message: "No." });
  await expect(page).toHaveTitle("(1) Inbox · Andon");
  await expect(entryOf(page, "First")).toContainText("Settled");
  await expect(entryOf(page, "Second")).toContainText("This was settled");
  expect(await entryOf(page, "Third").boundingBox()).toEqual(aimedAt);

  await openEntry(page, "Third");
  await expect(page.getByRole("list", { name: "Inbox" }).locator("> li")).toHaveCount(1);
});

test("a double click accepts one proposed item, and not the next as well", async ({ page, shop, visit }) => {
  const order = await shop.order("Release 4.2", {
    Done: "hotfix/triage",
    One: "build/implement",
    Two: "build/implement",
  });
  await shop.complete("medic");
  await shop.fail("coder");
  await shop.fail("coder");
  await shop.changeOrder("workOrderReplan", order);
  await visit(`/factories/shop/orders/${order}`);
  const accept = page.getByRole("button", { name: /^Accept/ });
  await expect(accept).toHaveCount(2);
  const sent = mutationsOf(page);
  await accept.first().click();
  await expect(accept).toHaveCount(1);
  await page.mouse.down();
  await page.mouse.up();
  await expect(page.getByRole("region", { name: "Proposed" })).toContainText("Settled");
  expect(sent).toEqual(["ItemAccept"]);
});

test("a click that was meant to pause a factory does not resume it", async ({ page, shop, visit }) => {
  await shop.order("Ship search", { "Index the catalog": "build/implement" });
  await shop.claim("coder");
  await visit("/factories/shop");
  await page.getByRole("button", { name: "Pause factory" }).hover();
  await shop.server.query('mutation { factoryPause(input: { factory: "shop" }) { __typename } }');
  await expect(page.getByRole("button", { name: "Resume factory" })).toBeVisible();
  await page.mouse.down();
  await page.mouse.up();
  await page.getByRole("dialog", { name: "Resume shop?" }).getByRole("button", { name: "Resume" }).click();
  await expect(page.getByRole("button", { name: "Pause factory" })).toBeVisible();
});

test("no typing confirms a dialog", async ({ page, shop, visit }) => {
  const { run, order } = await shop.awaitingApproval("Pay Northwind");
  const sent = mutationsOf(page);
  let seed = 0;
  for (const [screen, openers] of Object.entries({
    [`cards/${run.card.id}`]: ["Drop", "Restart", "Escalate"],
    [`orders/${order}`]: ["Pause", "Cancel order"],
    [`runs/${run.id}`]: ["Revoke"],
  })) {
    await visit(`/factories/shop/${screen}`);
    for (const name of openers) {
      await page.getByRole("button", { name, exact: true }).click();
      await press(page, "x", "Space", "Enter", ...arbitraryKeys(++seed));
      await expect(page.getByRole("dialog"), name).toBeVisible();
      expect(sent, name).toEqual([]);
      await press(page, "Escape");
    }
  }
  await expect(unsent(page)).toBeHidden();
});

test("what was typed in a dialog is kept when a colleague ends its card", async ({ page, shop, server, visit }) => {
  await shop.order("Ship", { "Fix the login page": "build/implement" });
  const { card } = (await shop.claim("coder")).run;
  await visit(`/factories/shop/cards/${card.id}`);
  await page.getByRole("button", { name: "Escalate" }).click();
  await page.keyboard.type("It cannot ");
  await server.query(`mutation { cardDrop(input: { cardIds: ["${card.id}"] }) { __typename } }`);
  await expect(page.getByRole("dialog")).toBeHidden();
  await page.keyboard.type("go on");
  await expect(unsent(page).getByRole("textbox")).toHaveValue("It cannot go on");
});
