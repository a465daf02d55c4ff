import { bothThemes, check } from "./support/screens";
import type { Shop } from "./support/shop";
import { expect, openEntry, test } from "./support/test";

const markup = '<img src=x onerror="alert(1)"><b>bold</b>';
const steps = (from: number, count: number) =>
  Array.from({ length: count }, (_, i) => `step ${from + i} of the build went well\n`).join("");

async function startRun(shop: Shop) {
  await shop.order("Ship it", { "Fix the cart": "build/implement" });
  const { run, credential } = await shop.claim("coder");
  const send = (mutation: string, input: object) =>
    shop.server.mutate(mutation, { runId: run.id, ...input }, "__typename", credential);
  return { path: `/factories/shop/runs/${run.id}`, send };
}

test("the inspector follows a run's output as text, and leaves a reader who has scrolled up in place", async ({
  page,
  shop,
  visit,
}) => {
  const { path, send } = await startRun(shop);
  const print = (text: string, after?: number) => send("runLogAppend", { log: { text, after } });
  await visit(path);
  await expect(page.getByRole("region", { name: "Output" })).toContainText("Nothing yet.");

  const log = page.getByRole("log");
  const fromEnd = () => log.evaluate((box) => Math.round(box.scrollHeight - box.scrollTop - box.clientHeight));
  await print(`\u001b[31m${markup}\u001b[0m\n${steps(1, 100)}`);
  await expect(log).toContainText(`${markup}\nstep 1 `);
  await expect(log.locator("img, b")).toHaveCount(0);
  await expect.poll(fromEnd).toBeLessThan(2);

  await log.evaluate((box) => box.scrollTo({ top: 0 }));
  await expect(page.getByRole("button", { name: "Go to the end" })).toBeVisible();
  await print(steps(200, 50), 111);
  await expect(log).toContainText("step 100 of the build went well\n[10 lines left out]\nstep 200 ");
  expect(await log.evaluate((box) => box.scrollTop)).toBe(0);
  await page.getByRole("button", { name: "Go to the end" }).click();
  await expect.poll(fromEnd).toBeLessThan(2);

  await send("runComplete", { log: { text: "all done" } });
  await expect(log).toContainText("all done");
  await expect(page.getByText("It is shown here as it comes.")).toBeHidden();
});

test("a failure shows its error in the inbox and the inspector, in both themes and on a phone", async ({
  page,
  shop,
  visit,
}) => {
  const { path, send } = await startRun(shop);
  const error = "src/cart.ts(7,3): error TS2322: Type 'string' is not assignable to type 'number'.";
  const text = `${steps(1, 300)}${error}\n${steps(301, 300)}${"path/".repeat(60)}\n`;
  await send("runFail", { code: "RUNTIME_ERROR", log: { text } });
  await visit("/");
  const entry = await openEntry(page, "Fix the cart");
  await expect(entry.getByRole("group", { name: "What happened" }).locator("pre")).toContainText(error);
  await check(page, "failure-in-inbox");

  await entry.getByRole("link", { name: "Inspect the run" }).click();
  await expect(page).toHaveURL(new RegExp(`${path}$`));
  await expect(page.getByRole("log")).toContainText("step 600 ");
  await check(page, "log", bothThemes);
});
