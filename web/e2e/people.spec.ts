import { signInAs, visitProviderAs } from "./support/provider";
import { check } from "./support/screens";
import { test } from "./support/team";
import { confirm, expect } from "./support/test";

test("people sign in at a real provider, and an owner's removal reaches the other replica", async ({
  page,
  otherPage: ada,
  replicas,
  shop,
}) => {
  await ada.goto(`${replicas[1].url}/tokens`);
  await expect(ada.getByRole("link", { name: "Continue with" })).toBeVisible();
  await check(ada, "sign-in-provider");
  await signInAs(ada, "ada");
  await expect(ada.getByRole("link", { name: "People" })).toBeHidden();
  await ada.getByRole("button", { name: "New token" }).click();
  await expect(ada.getByLabel("Role").getByRole("option")).toHaveText([/^Viewer/, /^Intake/, /^Operator/]);
  await ada.getByLabel("Name").fill("script");
  await ada.getByLabel("Role").selectOption("OPERATOR");
  await confirm(ada, "Create");
  const secret = await ada.getByText(/^andon_/).innerText();
  await check(ada, "own-tokens");

  const { card } = await shop.stuck("Fix the login page");
  await shop.server.mutate("cardEdit", { cardId: card.id, title: "Fix the sign-in page" }, "__typename", secret);
  await ada.goto(`${replicas[1].url}/factories/shop/cards/${card.id}`);
  await expect(ada.getByRole("main")).toContainText("Edited byada@example.com");

  await page.goto(`${replicas[0].url}/people`);
  await signInAs(page, "olga");
  const row = (name: string) => page.getByRole("row").filter({ hasText: name });
  await expect(row("ada@example.com")).toContainText("OperatorfinanceAll");
  await page.getByRole("button", { name: "Add a person" }).click();
  await page.getByLabel("Name").fill("Dee");
  await page.getByLabel("Only these factories").fill("shop");
  await check(page, "add-person");
  await confirm(page, "Add");
  await expect(page.getByText("give it to Dee")).toBeVisible();
  await page.getByRole("button", { name: "Change Dee" }).click();
  await page.getByLabel("Groups").fill("finance, legal");
  await page.getByLabel("Only these factories").clear();
  await confirm(page, "Save");
  await expect(row("Dee")).toContainText("Viewerfinance, legalAll");
  await check(page, "people-filled");

  await page.getByRole("button", { name: "Remove ada" }).click();
  await expect(page.getByRole("list", { name: "Their tokens" }).getByRole("listitem")).toHaveText([
    /dashboard/,
    /script/,
  ]);
  await check(page, "remove-person");
  await confirm(page, "Remove");
  await expect(ada.getByRole("heading", { name: "Sign in to Andon" })).toBeVisible();
  await ada.context().clearCookies();
  await visitProviderAs(ada, "ada");
  await expect(ada.getByRole("alert")).toContainText("an owner has removed ada@example.com");
  await check(ada, "sign-in-refused");
});
