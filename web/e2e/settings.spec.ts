import { definition } from "./support/shop";
import { confirm, expect, test } from "./support/test";

test("a specialist is edited, and the change rolled back", async ({ page, shop, visit }) => {
  await visit("/factories/shop/supervision");
  const build = page.getByRole("region", { name: "Supervision of build" });
  await expect(build).toContainText(/Supervisorleadon local\/judge.*Checkscheckeron rules/);
  await page.getByRole("button", { name: "Edit the checks specialist of build" }).click();
  await page.getByRole("dialog").getByLabel("Agent").selectOption("lead");
  await confirm(page, "Save");
  await expect(build).toContainText("Checkslead");

  await page.getByRole("link", { name: "Settings" }).click();
  await page.getByRole("link", { name: "Versions" }).click();
  await expect(page.getByRole("region", { name: "Version 2" })).toContainText("workflows.build.specialists.checks");
  await page.getByRole("region", { name: "Version 1" }).getByRole("button", { name: "Roll back" }).click();
  await expect(page.getByRole("dialog").getByRole("insertion")).toHaveText("checker");
  await confirm(page, "Roll back");
  await expect(page.getByRole("region", { name: "Version 3" })).toContainText("Current");
  const now = await shop.server.query<{ factory: { workflows: object[] } }>(
    '{ factory(name: "shop") { workflows { specialists { agent } } } }',
  );
  expect(now.factory.workflows[0]).toEqual({ specialists: [{ agent: "checker" }] });
});

test("a form cannot undo a change that was made after it opened", async ({ page, shop, visit }) => {
  await visit("/factories/shop/supervision");
  await page.getByRole("button", { name: "Edit the factory supervisor" }).click();
  await shop.server.mutate("supervisorSet", { factory: "shop", expectedVersion: 1, limitPerOrder: 7 });
  await page.getByLabel("Limit per piece").fill("5");
  for (let tries = 0; tries < 2; tries++) {
    await page.getByRole("button", { name: "Save" }).click();
    await expect(page.getByRole("dialog").getByRole("alert")).toContainText("version");
    await expect(page.getByText("7 per order")).toBeAttached();
  }
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "Edit the factory supervisor" }).click();
  await page.getByLabel("Limit per piece").fill("5");
  await confirm(page, "Save");
  await expect(page.getByText("5 times per piece, 7 per order")).toBeVisible();
});

test("the definition's faults show at their lines, and a sound draft is applied", async ({ page, shop, visit }) => {
  await visit("/factories/shop/settings");
  const editor = page.getByRole("textbox", { name: "Definition" });
  const write = async (text: string) => {
    await editor.press("Control+a");
    await page.keyboard.insertText(text);
  };
  await write(definition.replace("agent: chief", "agent: cheif"));
  await expect(page.getByRole("alert")).toContainText(/Line 17.*chief/);
  await page.getByRole("alert").getByRole("button").click();
  await expect(editor.locator(".cm-faultyLine")).toContainText("cheif");
  await expect(page.getByRole("button", { name: "Apply" })).toBeDisabled();

  await write(definition.replace("limitPerPiece: 1", "limitPerPiece: 4"));
  await page.reload();
  await expect(page.getByRole("insertion")).toHaveText("4");
  await page.getByRole("button", { name: "Apply" }).click();
  await expect(page.getByRole("heading", { name: "Version 2" })).toBeVisible();
  expect(await shop.server.query('{ factory(name: "shop") { version } }')).toEqual({ factory: { version: 2 } });
});

test("a form that has been overtaken can be saved all the same, with nothing typed again", async ({
  page,
  shop,
  visit,
}) => {
  await visit("/factories/shop/agents");
  await page.getByRole("button", { name: "Edit lead" }).click();
  await page.getByLabel("Instructions").fill("Retry once.");
  await shop.server.mutate("supervisorSet", { factory: "shop", expectedVersion: 1, limitPerOrder: 7 });
  await page.getByRole("button", { name: "Save" }).click();
  await page.getByRole("button", { name: "Keep my changes anyway" }).click();
  await confirm(page, "Save");
  await expect(page.getByRole("region", { name: "Agent lead" })).toContainText("Retry once.");
});

test("a draft shows that it would undo a later version, and undo stops at what was loaded", async ({
  page,
  shop,
  visit,
}) => {
  await visit("/factories/shop/settings");
  const editor = page.getByRole("textbox", { name: "Definition" });
  await editor.press("Control+z");
  await expect(editor).toContainText("name: shop");

  await editor.press("Control+a");
  await page.keyboard.insertText(definition.replace("limitPerPiece: 1", "limitPerPiece: 4"));
  await expect(page.getByRole("insertion")).toHaveText("4");
  await shop.redefine({ "queue: medic": "queue: nurse" });
  await page.getByRole("button", { name: "Keep my draft anyway" }).click();
  await expect(page.getByRole("deletion")).toContainText(["nurse"]);
});

test("a new server gets its first factory from the dashboard", async ({ page, visit }) => {
  await visit("/");
  await page.getByRole("link", { name: "Start with a factory" }).click();
  await page.getByRole("link", { name: "New factory" }).click();
  await page.getByRole("button", { name: "Apply" }).click();
  await expect(page.getByRole("group", { name: "Station docs/write" })).toBeVisible();
});

test("an agent is installed and edited, and says where its model comes from", async ({ page, shop, visit }) => {
  await visit("/factories/shop/agents");
  await expect(page.getByRole("region", { name: "Agent lead" })).toContainText("local/judge · Set on this agent");
  await page.getByRole("button", { name: "Install from a template" }).click();
  await page.getByLabel("Template").selectOption("runtime-specialist");
  await page.getByLabel("Put it to work in").selectOption("hotfix");
  await confirm(page, "Install");
  const agent = page.getByRole("region", { name: "Agent runtime-specialist" });
  await expect(agent).toContainText(/Runtime specialist of hotfix.*From the organization's default/);

  await agent.getByRole("button", { name: "Edit" }).click();
  await page.getByLabel("Instructions").fill("Retry once.");
  await page.getByLabel("Model, then its fallbacks").fill("local/judge, rules");
  await confirm(page, "Save");
  await expect(agent).toContainText(/Retry once\..*Set on this agent.*Version 2/);

  await page.getByRole("button", { name: "Edit the note house-rules" }).click();
  await page.getByLabel("Text").fill("No deploys on Fridays.");
  await confirm(page, "Save");
  const { factory } = await shop.server.query<{ factory: object }>('{ factory(name: "shop") { memory { text } } }');
  expect(factory).toEqual({ memory: [{ text: "No deploys on Fridays." }] });
});

test("a token is made, works, and is revoked", async ({ page, server, visit }) => {
  await visit("/tokens");
  await page.getByRole("button", { name: "New token" }).click();
  await page.getByLabel("Name", { exact: true }).fill("partner");
  await confirm(page, "Create");
  const secret = await page.getByText(/^andon_/).innerText();
  expect(await server.query("{ me { role } }", {}, secret)).toEqual({ me: { role: "VIEWER" } });

  await page.getByRole("button", { name: "Revoke partner" }).click();
  await confirm(page, "Revoke");
  await expect(server.query("{ me { role } }", {}, secret)).rejects.toThrow("revoked");
});

test("the explorer runs a query and a subscription as the person who is signed in", async ({ page, shop, visit }) => {
  await visit("/explorer", await shop.token("VIEWER"));
  const run = async (operation: string) => {
    await page.getByRole("textbox", { name: "Operation" }).press("Control+a");
    await page.keyboard.insertText(operation);
    await page.keyboard.press("Control+Enter");
  };
  const reply = page.getByRole("textbox", { name: "Reply" });
  await run("{ me { role } }");
  await expect(reply).toContainText('"role": "VIEWER"');

  const { feedCursor } = await shop.server.query<{ feedCursor: string }>("{ feedCursor }");
  await run(`subscription { cardFeed(after: "${feedCursor}") { card { title } } }`);
  await shop.order("Ship search", { "Index the catalog": "build/implement" });
  await expect(reply).toContainText("Index the catalog");
  await page.getByRole("button", { name: "Stop", exact: true }).click();
});

test("changing the planner's autonomy appoints no agent", async ({ page, shop, visit }) => {
  await shop.redefine({ "agent: planner, ": "" });
  await visit("/factories/shop/supervision");
  await page.getByRole("button", { name: "Edit the planner" }).click();
  await page.getByLabel("Autonomy").selectOption("OFF");
  await confirm(page, "Save");
  expect(await shop.server.query('{ factory(name: "shop") { planner { agent autonomy } } }')).toEqual({
    factory: { planner: { agent: null, autonomy: "OFF" } },
  });
});

test("a select keeps a value that is not among its options, and takes no other", async ({ page, shop, visit }) => {
  await visit("/factories/shop/supervision/decisions?agent=retired");
  await expect(page.getByLabel("Agent")).toHaveValue("retired");

  await visit("/factories/shop/supervision");
  await page.getByRole("button", { name: "Add a specialist to hotfix" }).click();
  await page.getByLabel("Failure class").selectOption("CREW");
  await page.getByRole("dialog").getByLabel("Agent").selectOption("lead");
  const specialist = { factory: "shop", expectedVersion: 1, workflow: "hotfix", failureClass: "CREW", agent: "chief" };
  await shop.server.mutate("specialistSet", specialist);
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("Version 2 was made")).toBeVisible();
  await expect(page.getByLabel("Failure class")).toHaveValue("CREW");
});

test("revoking a token shows those that go with it, which can be kept and revoked later", async ({
  page,
  shop,
  server,
  visit,
}) => {
  const madeBy = async (owner: string, name: string) => {
    const maker = await shop.token("OWNER", owner);
    return (await server.mutate<{ secret: string }>("tokenCreate", { name, role: "WORKER" }, "secret", maker)).secret;
  };
  const whoIs = (secret: string) => server.query("{ me { name } }", {}, secret);
  const [laptop, builder] = [await madeBy("sam", "laptop"), await madeBy("robin", "builder")];
  const made = page.getByRole("list", { name: "Tokens that it made" }).getByRole("strong");
  await visit("/tokens");

  await page.getByRole("button", { name: "Revoke sam" }).click();
  await expect(made).toHaveText(["laptop"]);
  await confirm(page, "Revoke");
  await expect(whoIs(laptop)).rejects.toThrow("revoked");

  await page.getByRole("button", { name: "Revoke robin" }).click();
  await page.getByLabel("Keep them working").check();
  await confirm(page, "Revoke");
  expect(await whoIs(builder)).toEqual({ me: { name: "builder" } });

  await page.getByRole("button", { name: "Tokens it made: robin" }).click();
  await expect(made).toHaveText(["builder"]);
  await confirm(page, "Revoke");
  await expect(whoIs(builder)).rejects.toThrow("revoked");
});
