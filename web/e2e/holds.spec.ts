import { check } from "./support/screens";
import { choose, entryOf, expect, test } from "./support/test";

test("a held queue is one entry with its cause and its cards, and is resumed", async ({ page, shop, visit }) => {
  const titles = ["Index the catalog", "Rank the results", "Add facets", "Cache the queries"];
  await shop.order("Ship search", Object.fromEntries(titles.map((title) => [title, "build/implement"])));
  const { run, credential } = await shop.claim("coder");
  const retryAfter = new Date(Date.now() + 3_600_000).toISOString();
  const failure = { runId: run.id, code: "PROVIDER_FAILED", message: "Usage limit reached.", retryAfter };
  await shop.server.mutate("runFail", failure, "__typename", credential);

  await visit("/");
  const entry = entryOf(page, "The queue coder is held, with 4 cards");
  await expect(entry).toContainText("A quota is spent. PROVIDER_FAILED: Usage limit reached.");
  await expect(entry.getByRole("group", { name: "What was tried" })).toContainText("Next try");
  await check(page, "inbox-held-queue");

  await choose(page, "Resume now");
  await expect(page.getByText("Nothing waits for you")).toBeVisible();
  await shop.complete("coder");
});
