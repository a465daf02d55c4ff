import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { binary } from "./support/binary";
import { Server } from "./support/server";
import { expect, test } from "./support/test";

test("a restored database says that it waits to be resumed, until it is", async ({ page, shop, folder, model }) => {
  const operator = await shop.token("OPERATOR");
  const [copy, env] = [join(folder, "copy"), { HOME: folder }];
  execFileSync(binary, ["backup", copy, "--data", folder], { env });
  const restored = new Server(copy, model.url);
  await restored.start();
  try {
    const signIn = async (token: string) => {
      await page.getByLabel("Token").fill(token);
      await page.getByRole("button", { name: "Sign in" }).click();
    };
    await page.clock.install();
    await page.goto(restored.url);
    await signIn(operator);
    await expect(page.getByRole("alert")).toContainText("andon resume");
    await signIn(restored.ownerToken);
    const banner = page.getByText("This database is a restored copy");
    await expect(banner).toContainText("andon resume");

    const review = spawnSync(binary, ["resume", "--data", copy], { env, encoding: "utf8" });
    const code = /--confirm (\w+)/.exec(review.stdout + review.stderr)?.[1] ?? "";
    execFileSync(binary, ["resume", "--data", copy, "--confirm", code], { env });
    await expect.poll(() => restored.query("{ restoredAt }")).toEqual({ restoredAt: null });
    await page.clock.fastForward(30_000);
    await expect(banner).toBeHidden();
  } finally {
    await restored.kill();
  }
});
