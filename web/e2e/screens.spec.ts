import { busyScreens, check, lists, show } from "./support/screens";
import { expect, openEntry, test } from "./support/test";

for (const colorScheme of ["light", "dark"] as const) {
  test(`axe finds nothing serious on any screen in the ${colorScheme} theme`, async ({ page, shop, visit }) => {
    await page.emulateMedia({ colorScheme });
    await page.goto(shop.server.url);
    await expect(page.getByLabel("Token")).toBeVisible();
    await check(page, `${colorScheme}-sign-in`);
    await visit("/");
    for (const [name, path] of Object.entries(await busyScreens(shop))) {
      await show(page, path);
      await check(page, `${colorScheme}-${name}`);
    }
    await show(page, lists.simulation);
    await page.getByRole("button", { name: "Run the scenario" }).click();
    await expect(page.getByRole("list", { name: "Steps" })).toBeVisible();
    await check(page, `${colorScheme}-simulated`);
    await show(page, lists.agents);
    await page.getByRole("button", { name: "Edit lead" }).click();
    await check(page, `${colorScheme}-dialog`);
  });
}

test("empty screens say so, and fit a phone", async ({ page, shop, visit }) => {
  await page.setViewportSize({ width: 390, height: 844 });
  await visit("/", await shop.token("OWNER"));
  for (const [name, path] of Object.entries(lists)) {
    await show(page, path);
    await check(page, `empty-${name}`);
    expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), name).toBe(390);
  }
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
