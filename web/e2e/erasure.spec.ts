import { check } from "./support/screens";
import { confirm, expect, test } from "./support/test";

test("an owner sees what will go, erases an order, and its screens say so", async ({ page, shop, visit }) => {
  const { order, run } = await shop.awaitingApproval("Pay Northwind");
  await shop.changeOrder("workOrderCancel", order);
  await visit(`/factories/shop/orders/${order}`, await shop.token("OPERATOR"));
  await expect(page.getByRole("heading", { name: "Accounts: Pay Northwind" })).toBeVisible();
  await expect(page.getByRole("button", { name: "Erase" })).toBeHidden();

  await visit(`/factories/shop/orders/${order}`);
  await page.getByRole("button", { name: "Erase" }).click();
  await expect(page.getByRole("dialog")).toContainText("1 item, 1 run, 2 attempts");
  await check(page, "erase-dialog");
  await confirm(page, "Erase");
  await expect(page.getByText("Its texts were erased by")).toBeVisible();
  await expect(page.getByRole("main")).not.toContainText("Northwind");
  await check(page, "erased-order");

  await page.goto(`${shop.server.url}/factories/shop/runs/${run.id}`);
  await expect(page.getByText("Its texts were erased by")).toBeVisible();
  await expect(page.getByRole("main")).toContainText("pay");
  await expect(page.getByRole("main")).not.toContainText("Northwind");
  await check(page, "erased-run");
});
