import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";
import { withShell, type Shop } from "./shop";

const home = "/factories/shop";

/** The screens that need no object. */
export const lists = {
  inbox: "/",
  settled: "/inbox/settled",
  factory: home,
  orders: `${home}/orders`,
  "new-order": `${home}/orders/new`,
  runs: `${home}/runs`,
  activity: `${home}/activity`,
  grants: `${home}/grants`,
  ladder: `${home}/supervision`,
  decisions: `${home}/supervision/decisions`,
  alerts: `${home}/supervision/alerts`,
  outcomes: `${home}/supervision/outcomes`,
  agents: `${home}/agents`,
  simulation: `${home}/test`,
  definition: `${home}/settings`,
  versions: `${home}/settings/versions`,
  factories: "/factories",
  people: "/people",
  tokens: "/tokens",
  explorer: "/explorer",
};

const longKey = "reconcile-the-quarterly-statements-of-every-subsidiary";
const longWord = "NorthwindInternationalHoldingsAndSubsidiariesLimited";
export const longName = `Reconcile the quarterly statements of ${longWord}, and tell accounts what is left`;
export const longError = `${`The importer could not read /srv/data/${longWord}/statements.csv, and tried again. `.repeat(12)}The end.`;

/** Adds a person, a token, a workflow and a factory, each with as long a name as anyone would give it. It returns the person's token. */
async function addLongNames(shop: Shop): Promise<string> {
  const { server } = shop;
  const workflow = `{ intakes: [${longKey}], stations: { ${longKey}: { queue: ${longKey}, next: done } } }`;
  await shop.redefine({
    ...withShell,
    "  hotfix:\n": `  ${longKey}: ${workflow}\n  hotfix:\n`,
    "  checker:\n": `  ${longKey}:\n    instructions: ${longName}\n  checker:\n`,
  });
  await shop.order("Close the quarter", { "Ask each subsidiary": `${longKey}/${longKey}` });
  await server.mutate("factoryApply", { definition: `{ format: 1, name: ${longKey}, workflows: { w: ${workflow} } }` });
  await server.mutate("tokenCreate", { name: longKey, role: "WORKER", factories: ["shop", longKey] });
  const person = { name: `${longWord}@example.com`, role: "OPERATOR", groups: ["finance", "accounts-payable-north"] };
  const { secret } = await server.mutate<{ secret: string }>("userAdd", person, "secret");
  await server.query(`mutation { factoryPause(input: { factory: "${longKey}" }) { __typename } }`, {}, secret);
  return secret;
}

/** Fills the factory with work in every state, with long names and long errors, and returns every screen. */
export async function busyScreens(shop: Shop): Promise<Record<string, string>> {
  const { server } = shop;
  const person = await addLongNames(shop);
  const held = await shop.awaitingApproval("Pay Northwind's invoice");
  const { card } = await shop.stuck(longName, longError);
  const proposal = { action: "pay", arguments: { to: longWord, amount: 1250.5, memo: longName }, rationale: longName };
  const paid = await shop.attempt(`Pay ${longWord}`, { proposal });
  await shop.approve(paid.run.id, person);
  await shop.proposeAgain(paid.run.id, proposal);
  const granted = await shop.attempt("Open a pull request", {
    proposal: { action: "Bash", arguments: { command: `gh pr create --base ${longKey}` } },
  });
  await shop.grant(granted.run.id, person);
  for (const to of ["Contoso", longWord]) await shop.attempt(`Refund ${to}`, { proposal });
  await shop.attempt("Pay the March rent", {
    clarification: { message: "There are two landlords on file. Which one is meant?" },
  });
  const unconfirmed = await shop.unconfirmed("Pay the window cleaner");
  const order = await shop.partiallyMet();
  await shop.changeOrder("workOrderReplan", order);
  const labelled = await shop.order(
    longName,
    {
      "Index the catalog": "build/implement",
      "Rank the results": "build/implement",
      "Add facets": "build/implement",
      "Mend the cache": "hotfix/triage",
    },
    ["month end", longWord],
  );
  await shop.complete("coder");
  await shop.claim("coder");
  await shop.fail("reviewer", "The review timed out.");
  await shop.fail("medic", "The cache server refused the connection.");
  await server.query('mutation { factoryScan(input: { factory: "shop" }) { __typename } }');
  await server.mutate("specialistSet", {
    factory: "shop",
    expectedVersion: 2,
    workflow: "hotfix",
    failureClass: "CONTRACT",
    agent: "checker",
  });

  type Found = { nodes: [{ id: string; groupKey: string; run: { id: string } }] };
  const found = await server.query<Record<"asked" | "open" | "stuck" | "proposed" | "alike" | "settled", Found>>(`{
    asked: decisions(first: 1) { nodes { run { id } } }
    open: decisions(filter: { tier: PERSON }, first: 1) { nodes { id } }
    stuck: inbox(filter: { kind: DECISION }, first: 1) { nodes { id } }
    alike: inbox(filter: { kind: PAUSED_RUN }, first: 1) { nodes { groupKey } }
    settled: inbox(filter: { settled: true }, first: 1) { nodes { id } }
    proposed: inbox(filter: { kind: PROPOSED_ITEMS }) { nodes { id } }
  }`);
  return {
    ...lists,
    "inbox-decision": `/inbox/${found.stuck.nodes[0].id}`,
    "inbox-proposal": `/inbox/${found.proposed.nodes[0].id}`,
    "inbox-settled": `/inbox/${found.settled.nodes[0].id}`,
    "inbox-group": `/?group=${found.alike.nodes[0].groupKey}`,
    "paused-factory": `/factories/${longKey}`,
    "labelled-order": `${home}/orders/${labelled}`,
    "paid-run": `${home}/runs/${paid.run.id}`,
    card: `${home}/cards/${card.id}`,
    order: `${home}/orders/${order}`,
    decision: `${home}/supervision/decisions/${found.open.nodes[0].id}`,
    "held-run": `${home}/runs/${held.run.id}`,
    "unconfirmed-run": `${home}/runs/${unconfirmed.run.id}`,
    "supervisor-run": `${home}/runs/${found.asked.nodes[0].run.id}`,
    "new-factory": "/factories?new=1",
    "not-found": `${home}/nowhere`,
    missing: `${home}/runs/run_0`,
  };
}

/** Shows a screen, and waits until all of it has loaded. */
export async function show(page: Page, path: string) {
  await page.goto(new URL(path, page.url()).href);
  await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
  await expect(page.getByRole("main")).toHaveAttribute("aria-busy", "false");
  await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
  await expect(page.getByText("could not be loaded")).toBeHidden();
}

type Theme = "light" | "dark";
/** The light one is last, so that it is what a test goes on in. */
export const bothThemes: Theme[] = ["dark", "light"];

const pictures = process.env.SCREENSHOTS;
const sizes = [
  { width: 390, height: 844 },
  { width: 1360, height: 900 },
];

async function photograph(page: Page, name: string) {
  const fullPage = !(await page.getByRole("dialog").isVisible());
  if (fullPage) await page.evaluate(() => scrollTo(0, 0)); // The sidebar would be drawn where it had scrolled to.
  await page.screenshot({ path: `${pictures ?? ""}/${name}.png`, fullPage });
}

/**
 * Checks that nothing lies off the side of the screen, or of a table or a dialog, on a phone or on a desk.
 * With SCREENSHOTS set to a folder, it leaves a picture there at each size in each theme.
 */
export async function checkFit(page: Page, name: string) {
  const before = page.viewportSize();
  for (const size of sizes) {
    await page.setViewportSize(size);
    const tooWide = await page
      .locator("html, .table, dialog")
      .evaluateAll((boxes) =>
        boxes.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.ariaLabel ?? box.tagName),
      );
    expect.soft(tooWide, `${name} at ${size.width} px`).toEqual([]);
    for (const colorScheme of pictures ? bothThemes : []) {
      await page.emulateMedia({ colorScheme });
      await photograph(page, `${colorScheme}-${name}-${size.width}`);
    }
  }
  if (before) await page.setViewportSize(before);
}

/** Does that, and checks what is shown with axe. */
export async function check(page: Page, name: string, themes: Theme[] = ["light"]) {
  for (const colorScheme of themes) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    const found = serious.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html).join(" ")}`);
    expect.soft(found, `${name} in the ${colorScheme} theme`).toEqual([]);
  }
  await checkFit(page, name);
}
