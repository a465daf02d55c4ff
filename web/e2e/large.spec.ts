import { expect, test } from "./support/test";

test("a page that is too large for the server is shown smaller", async ({ page, shop, visit }) => {
  await shop.redefine({ "queue: medic": "queue: nurse" });
  // This stands in for versions of which no more than one fits in an answer.
  await page.route("**/graphql", (route) => {
    const { query, variables } = route.request().postDataJSON() as { query: string; variables?: { last?: number } };
    return query.includes("query Versions") && variables?.last !== 1
      ? route.fulfill({ json: { errors: [{ message: "too large", extensions: { code: "LIMIT_EXCEEDED" } }] } })
      : route.fallback();
  });
  await visit("/factories/shop/settings/versions");
  await expect(page.getByRole("region", { name: "Version 2" })).toBeVisible();
  await expect(page.getByRole("region", { name: "Version 1" })).toBeHidden();
});
