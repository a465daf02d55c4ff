import { bothThemes, busyScreens, check, checkFit, lists, show } from "./support/screens";
import { button, expect, openEntry, test } from "./support/test";

/** Each dialog, by the screen that has it and the button that opens it. */
const dialogs = {
  "edit-agent": ["agents", "Edit lead"],
  "install-agent": ["agents", "Install from a template"],
  "edit-card": ["card", "Edit"],
  "drop-card": ["card", "Drop"],
  budget: ["labelled-order", "Budget"],
  "cancel-order": ["labelled-order", "Cancel order"],
  evidence: ["held-run", "Evidence"],
  "new-token": ["tokens", "New token"],
  "revoke-token": ["tokens", /^Revoke reconcile/],
  "add-person": ["people", "Add a person"],
  "remove-person": ["people", /^Remove Northwind/],
  shortcuts: ["runs", "Keyboard shortcuts"],
  "stop-everything": ["runs", "Stop everything"],
} as const;

test("every screen passes axe in both themes, and fits a phone with long names and errors", async ({
  page,
  shop,
  visit,
}) => {
  test.slow();
  const inspect = (name: string) => check(page, name, bothThemes);
  await page.goto(shop.server.url);
  await expect(page.getByLabel("Token")).toBeVisible();
  await inspect("sign-in");
  const screens = await busyScreens(shop);
  await visit("/");
  for (const [name, path] of Object.entries(screens)) {
    await show(page, path);
    await inspect(name);
  }
  await show(page, lists.simulation);
  await button(page, "Run the scenario").click();
  await expect(page.getByRole("list", { name: "Steps" })).toBeVisible();
  await inspect("simulated");

  await page.keyboard.press("Control+k");
  await page.getByRole("combobox", { name: "Search" }).fill("quarterly");
  await expect(page.getByRole("group", { name: "Cards" })).toBeVisible();
  await inspect("search");

  // Dialogs share one frame, so the rest are opened only for their pictures.
  for (const [name, [screen, opener]] of Object.entries(dialogs).slice(0, process.env.SCREENSHOTS ? undefined : 1)) {
    await show(page, screens[screen] ?? "");
    await page.getByRole("button", { name: opener, exact: true }).click();
    await inspect(`dialog-${name}`);
  }
});

test("empty screens say so, and fit a phone", async ({ page, shop, visit }) => {
  await page.setViewportSize({ width: 390, height: 844 });
  await visit("/", await shop.token("OWNER"));
  for (const [name, path] of Object.entries(lists)) {
    await show(page, path);
    await check(page, `empty-${name}`);
  }
  await page.keyboard.press("?");
  await expect(page.getByRole("dialog", { name: "Keyboard shortcuts" })).toBeVisible();
  await page.keyboard.press("Escape");
  await button(page, "Menu").click();
  await checkFit(page, "menu");
  await show(page, `${lists.decisions}?rung=PERSON`);
  await page.getByRole("button", { name: "Clear the filters" }).click();
  await expect(page.getByText("No decisions yet")).toBeVisible();
});

test("a screen that cannot load says why, and loads when it can", async ({ page, shop, visit }) => {
  await visit("/");
  await expect(page.getByText("Nothing waits for you")).toBeVisible();
  await shop.server.kill();
  await page.getByRole("link", { name: "Runs" }).click();
  await expect(page.getByRole("alert")).toContainText("The server did not answer");
  await checkFit(page, "unreachable");
  await shop.server.start();
  await expect(page.getByText("No runs yet")).toBeVisible();
});

test("the chosen theme outlasts a reload", async ({ page, visit }) => {
  await visit("/");
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.getByRole("button", { name: "Switch theme" }).click();
  await page.reload();
  await expect(page.getByRole("banner")).toBeVisible();
  expect(await background()).not.toBe(light);
});

test("the first load is under 300 KB of compressed script", async ({ page, shop, visit }) => {
  await shop.stuck("Fix the login page");
  await visit("/");
  await openEntry(page, "Fix the login page");
  const sizes = await page.evaluate(() =>
    (performance.getEntriesByType("resource") as PerformanceResourceTiming[])
      .filter(({ name }) => name.endsWith(".js"))
      .map((script) => script.encodedBodySize),
  );
  const total = sizes.reduce((sum, size) => sum + size, 0);
  expect(total).toBeGreaterThan(0);
  expect(total).toBeLessThan(300_000);
});
