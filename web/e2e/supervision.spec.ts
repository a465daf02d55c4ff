import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "./support/test";

test("a decision leads to its parents, and to what its model was given", async ({ page, shop, visit }) => {
  await shop.stuck("Fix the login page");
  await visit("/factories/shop/supervision/decisions");
  const rows = page.getByRole("table", { name: "Decisions" }).locator("tbody tr");
  await expect(rows).toHaveCount(3);
  await page.getByLabel("Rung").selectOption("Person");
  await expect(rows).toHaveCount(1);
  await page.reload();
  await expect(page.getByLabel("Rung")).toHaveValue("PERSON");

  await rows.getByRole("link").click();
  const chain = page.getByRole("region", { name: "How it got here" }).getByRole("listitem");
  await expect(chain).toContainText(["lead", "chief", "A person"]);
  await chain.first().getByRole("link").click();
  await page.getByRole("link", { name: "The supervisor's run" }).click();
  await expect(page.getByRole("img", { name: /About [\d,]+ of 8,000 tokens/ })).toBeVisible();
  await expect(page.getByRole("region", { name: "Prepared model inputs" })).toContainText("local/judge");
});

test("outcomes and spend are summed by supervisor and by failure class", async ({ page, shop, visit }) => {
  await shop.stuck("First");
  await shop.stuck("Second");
  await visit("/factories/shop/supervision/outcomes");
  const chart = (name: string) => page.getByRole("figure", { name }).getByRole("img").first();
  await expect(chart("Cost by supervisor")).toHaveAccessibleName("cost 0.003115 · 1,904 tokens · 2 decisions");
  await expect(chart("Cost by failure class")).toHaveAccessibleName("cost 0.003115 · 1,904 tokens · 4 decisions");
  await expect(chart("Outcomes by failure class")).toHaveAccessibleName(/^4 /);
});

// Real decisions would take minutes to make, so the stopped server's one decided row is copied.
const copyDecisions = `
import sqlite3, sys
db = sqlite3.connect(sys.argv[1])
db.execute("DROP TRIGGER words_of_decisions_insert")  # SQLite before 3.42 cannot write to the search index.
rest = ", ".join(f'"{row[1]}"' for row in db.execute("PRAGMA table_info(decisions)") if row[1] != "id")
db.execute(f"""INSERT INTO decisions (id, {rest})
  WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100000)
  SELECT printf('decision_%032x', i), {rest} FROM n, decisions WHERE tier = 'FACTORY'""")
db.commit()`;

test("with 100,000 decisions stored, a list loads and draws one page", async ({ page, shop, server, visit }) => {
  await shop.stuck("Fix the login page");
  await server.kill();
  execFileSync("python3", ["-c", copyDecisions, join(server.folder, "andon.db")]);
  await server.start();
  expect(await server.query("{ decisions { totalCount } }")).toEqual({ decisions: { totalCount: 100_003 } });

  await visit("/factories/shop/supervision/decisions");
  const rows = page.getByRole("table", { name: "Decisions" }).locator("tbody tr");
  await expect(rows).toHaveCount(50);
  await page.getByRole("button", { name: "Older" }).click();
  await expect(rows.first().getByRole("link")).toHaveAttribute(
    "href",
    new RegExp(`decision_0+${(100_000 - 48).toString(16)}$`),
  );
  await expect(rows).toHaveCount(50);
  await page.getByLabel("Agent").selectOption("lead");
  await expect(rows).toHaveCount(1);
});

test("a run whose attempts are too large for one answer is shown on shorter pages", async ({ page, shop, visit }) => {
  const look = (n: number) => ({ proposal: { action: "look", arguments: { n, pages: "word ".repeat(180_000) } } });
  const { run } = await shop.attempt("Read it all", ...Array.from({ length: 20 }, (_, n) => look(n)));
  await visit(`/factories/shop/runs/${run.id}`);
  await expect(page.getByRole("region", { name: "Attempts" }).getByRole("listitem")).toHaveCount(5);
  await expect(page.getByRole("button", { name: "Newer" })).toBeEnabled();
});
