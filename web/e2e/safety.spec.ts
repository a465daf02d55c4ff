import { revealInProse } from "../src/text/reveal";
import { busyScreens, lists, show } from "./support/screens";
import { button, expect, openEntry, test } from "./support/test";

const markup = (from: string) => `<img src=x onerror="alert(1)"><script>alert(2)</script><b>${from}</b>`;

test("markup from a model, a worker and a page shows as text", async ({ page, shop, model, visit }) => {
  model.reason = markup("model");
  await shop.stuck("Fix the login page", markup("worker"));
  const { run } = await shop.awaitingApproval("Pay Northwind", {
    url: "javascript:alert(3)",
    text: markup("page"),
    image: "https://elsewhere.example/pixel.png",
  });
  await visit("/");
  const planted = page.getByRole("main").locator('img, script, b, a[href^="javascript"]');

  const stuck = await openEntry(page, "Fix the login page");
  await expect(stuck).toContainText(markup("model"));
  await expect(stuck).toContainText(markup("worker"));
  await expect(planted).toHaveCount(0);
  await expect(await openEntry(page, "Pay Northwind")).toContainText(markup("page"));
  await expect(planted).toHaveCount(0);

  for (const [path, from] of Object.entries({
    "supervision/decisions": "model",
    runs: "worker",
    [`runs/${run.id}`]: "page",
  })) {
    await show(page, `/factories/shop/${path}`);
    await expect(page.getByRole("main")).toContainText(markup(from));
    await expect(planted).toHaveCount(0);
  }
});

test("the Content-Security-Policy stops a script that did get into the page", async ({ browser, server }) => {
  const page = await browser.newPage();
  await page.goto(server.url);
  await expect(page.addScriptTag({ content: "document.title = 'run'" })).rejects.toThrow();
  await expect(page).not.toHaveTitle("run");
  await page.close();
});

test("characters that would disguise an action are written out", async ({ page, shop, visit }) => {
  await shop.attempt("Pay", { proposal: { action: "pay", arguments: { amount: 900, to: "North\u200bwind\u202e" } } });
  await visit("/");
  await expect(page.getByRole("group", { name: "What happened" })).toContainText(
    String.raw`"North\u{200b}wind\u{202e}"`,
  );
});

test("no screen shows a character that reorders text, and a field keeps it", async ({ page, shop, model, visit }) => {
  model.reason = "Pass it \u202epu";
  const { card } = await shop.stuck("Pay \u202etihs", "It \u202edeliaf");
  await visit("/");
  const screens = [lists.inbox, lists.factory, lists.orders, lists.runs, lists.decisions];
  for (const path of [...screens, `${lists.factory}/cards/${card.id}`]) {
    await show(page, path);
    await expect(page.getByRole("main")).toContainText(String.raw`Pay \u{202e}tihs`);
    expect.soft(await page.content(), path).not.toContain("\u202e");
  }
  await button(page, "Edit").click();
  await expect(page.getByLabel("Title")).toHaveValue("Pay \u202etihs");
});

test("a joiner that spells a word is kept, and one that hides in Latin text is not", () => {
  for (const word of ["می\u200cخواهم", "क्\u200dष"]) expect.soft(revealInProse(word)).toBe(word);
  expect(revealInProse("pay\u200cpal م\u200c\u200cم")).toBe(String.raw`pay\u{200c}pal م\u{200c}\u{200c}م`);
});

test.describe("in a browser whose dates have marks of direction", () => {
  test.use({ locale: "ar-EG" });
  test("they are not written out", async ({ page, shop, visit }) => {
    await shop.stuck("Pay");
    await visit("/");
    await expect(page.locator("time").first()).toHaveAttribute("title", /^[^\\]+$/);
  });
});

test("a viewer sees every screen, and no control that changes anything", async ({ page, shop, visit }) => {
  const screens = await busyScreens(shop);
  await visit("/", await shop.token("VIEWER"));
  const changes =
    /^(Accept|Add|Apply|Budget|Cancel|Drop|Edit|Escalate|Install|New|Pause|Pick|Place|Reject|Replan|Restart|Resume|Revoke|Roll|Scan|Send)\b/;
  for (const [name, path] of Object.entries(screens)) {
    await show(page, path);
    const controls = page
      .getByRole("main")
      .locator("button:not([aria-expanded]), a.button")
      .filter({ hasText: changes });
    expect.soft(await controls.allInnerTexts(), name).toEqual([]);
  }
});

test("an operator decides, and cannot change the definition", async ({ page, shop, visit }) => {
  await shop.stuck("Fix the login page");
  await visit("/", await shop.token("OPERATOR"));
  await expect(page.getByRole("radio", { name: "Drop" })).toBeVisible();
  await show(page, "/factories/shop/supervision");
  await expect(page.getByRole("button", { name: /^Edit/ })).toHaveCount(0);
  await expect(page.getByRole("link", { name: "Tokens" })).toHaveCount(0);
});

test("revoking a token, or signing out, ends the session", async ({ page, server, visit }) => {
  type Made = { secret: string; token: { id: string } };
  const { secret, token } = await server.mutate<Made>(
    "tokenCreate",
    { name: "partner", role: "VIEWER" },
    "secret token { id }",
  );
  await visit("/", secret);
  expect(await page.evaluate(() => document.cookie + JSON.stringify([localStorage, sessionStorage]))).not.toContain(
    "andon_",
  );
  await server.query(`mutation { tokenRevoke(input: { tokenId: "${token.id}" }) { __typename } }`);
  await expect(page.getByRole("heading", { name: "Sign in to Andon" })).toBeVisible();

  await visit("/");
  await page.getByRole("button", { name: "Sign out" }).click();
  await expect(page.getByRole("heading", { name: "Sign in to Andon" })).toBeVisible();
});

test("a command is shown with its own characters", async ({ page, shop, visit }) => {
  const command = "cd web && sort < in > out";
  await shop.attempt("Pay", { proposal: { action: "pay", arguments: { amount: 900, command, steps: [command] } } });
  await visit("/");
  await expect(page.getByRole("definition").filter({ hasText: command })).toHaveCount(2);
});

test("a secret in an action is a marked mask, which an agent cannot forge", async ({ page, shop, visit }) => {
  const [password, memo] = ["k3Vq9xTz7Lm2Wp8R", "[secret:password:0123abcd]"];
  await shop.attempt("Pay", { proposal: { action: "pay", arguments: { amount: 900, password, memo } } });
  await visit("/");
  await expect(page.locator("mark")).toHaveText([/^\[secret:[\w-]+:(?!0123abcd)\w{8}\]$/]);
  await expect(page.getByRole("main")).not.toContainText(password);
});
