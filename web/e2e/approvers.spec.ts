import type { Page } from "@playwright/test";
import { check } from "./support/screens";
import type { Server } from "./support/server";
import { test } from "./support/team";
import { choose, expect } from "./support/test";

const definition = `
format: 1
name: treasury
policies:
  payments:
    actions: {pay: {effect: transaction, once: arguments.invoice}}
    rules:
      - {ask: arguments.amount > 1000, approvals: 2, group: finance, reason: A large payment takes two people.}
      - allow: true
    totals:
      paid: {sum: arguments.amount, by: arguments.to, max: 10000, per: 7d}
`;

const payment = { claim: true, proposal: { action: "pay", arguments: { invoice: "7", amount: 4200.5, to: "Smith" } } };

interface Lease {
  run: { id: string };
  credential: string;
}

const propose = (server: Server, { credential }: Lease) =>
  server.post<{ verdict: string }>("/api/v1/agent/attempts", payment, credential);

const approvers = (page: Page) => page.getByRole("group", { name: "Approvers" });

test("two people approve one payment from two replicas, and it is paid once", async ({ meetAt, replicas }) => {
  const [first, second] = replicas;
  await first.mutate("factoryApply", { definition });
  const task = { factory: "treasury", policy: "payments", task: "Pay Smith's invoice" };
  const lease = await first.post<Lease>("/api/v1/agent/runs", task);
  expect((await propose(first, lease)).verdict).toBe("STOPPED");

  const { ada, bob } = await meetAt("/");
  await expect(approvers(ada)).toContainText("Can still approveada@example.com, bob@example.com");
  await expect(ada.getByText("Allow like calls")).toBeHidden();
  await choose(ada, "Approve");
  await expect(approvers(ada)).toContainText("you have approved it already");
  await check(ada, "approved-by-one");

  await expect(approvers(bob)).toContainText("Approved byada@example.com");
  await choose(bob, "Approve");
  await expect(approvers(bob)).toBeHidden();

  const resumed = await second.post<Lease>(`/api/v1/agent/runs/${lease.run.id}/attach`, {});
  const tries = await Promise.allSettled([first, second, first, second].map((replica) => propose(replica, resumed)));
  expect(tries.filter((each) => each.status === "fulfilled" && each.value.verdict === "PERMITTED")).toHaveLength(1);

  await bob.goto(`${second.url}/factories/treasury`);
  await expect(bob.getByRole("table", { name: "Totals" })).toContainText("Smith4200.5 of 10000 in 7d");
  await check(bob, "totals");
});
