import { expect } from "@playwright/test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Server } from "./server";

export const definition = readFileSync(join(import.meta.dirname, "shop.yaml"), "utf8");

/** The replacements that give the policy a shell, whose commands need approval. */
export const withShell = {
  "      look:": "      Bash: { effect: local }\n      look:",
  "    rules:": `    rules:
      - ask: action == "Bash" && !shell(arguments.command).commands.all(c, c.name == "ls")
        reason: The command is not on the list.`,
};

interface Lease {
  run: { id: string; card: { id: string } };
  credential: string;
}

interface Permit {
  id: string;
  actionDigest: string;
}

const payment = {
  action: "pay",
  arguments: { invoice: "1042", to: "Northwind", amount: 900 },
  rationale: "It is due today.",
};

/** Plays the workers and agents of the factory in shop.yaml. */
export class Shop {
  constructor(readonly server: Server) {}

  /** Applies shop.yaml with each key replaced by its value. */
  async redefine(replacements: Record<string, string>) {
    const changed = Object.entries(replacements).reduce((text, [from, to]) => text.replace(from, to), definition);
    await this.server.mutate("factoryApply", { definition: changed });
  }

  /** Calls a mutation that takes only a work order, such as workOrderPause. */
  async changeOrder(mutation: string, id: string) {
    await this.server.query(`mutation { ${mutation}(input: { workOrderId: "${id}" }) { __typename } }`);
  }

  async order(goal: string, intakesByTitle: Record<string, string>, labels?: string[]): Promise<string> {
    const items = Object.entries(intakesByTitle).map(([title, intake], i) => ({ key: `item-${i + 1}`, title, intake }));
    const input = { factory: "shop", goal, items, labels };
    return (await this.server.mutate<{ workOrder: { id: string } }>("workOrderCreate", input, "workOrder { id }"))
      .workOrder.id;
  }

  claim(queue: string): Promise<Lease> {
    return this.server.mutate(
      "runClaim",
      { factory: "shop", queue, waitSeconds: 30 },
      "run { id card { id } } credential",
    );
  }

  async complete(queue: string) {
    const { run, credential } = await this.claim(queue);
    await this.server.mutate("runComplete", { runId: run.id }, "__typename", credential);
  }

  /** Fails the next run of a queue, and waits until the ladder has passed it to a person. */
  async fail(queue: string, message = "npm ci could not resolve left-pad@9.", code = "RUNTIME_ERROR") {
    const { run, credential } = await this.claim(queue);
    await this.server.mutate("runFail", { runId: run.id, code, message }, "__typename", credential);
    const waiting = () => this.server.query("{ inbox { nodes { card { id } } } }");
    await expect.poll(async () => JSON.stringify(await waiting())).toContain(run.card.id);
    return run;
  }

  async stuck(title: string, message?: string) {
    await this.order(`Ship: ${title}`, { [title]: "build/implement" });
    return this.fail("coder", message);
  }

  /** An order with one finished item and one stuck one. */
  async partiallyMet(): Promise<string> {
    const id = await this.order("Release 4.2", {
      "Patch the parser": "hotfix/triage",
      "Rewrite the importer": "build/implement",
    });
    await this.complete("medic");
    await this.fail("coder");
    return id;
  }

  /** Starts a card under the payments policy, and makes these attempts in it. */
  async attempt(title: string, ...attempts: object[]) {
    const order = await this.order(`Accounts: ${title}`, { [title]: "payments/pay" });
    const lease = await this.claim("payer");
    let permit: Permit | undefined;
    for (const attempt of attempts) {
      ({ permit } = await this.server.post<{ permit?: Permit }>("/api/v1/agent/attempts", attempt, lease.credential));
    }
    return { ...lease, order, permit };
  }

  awaitingApproval(
    title: string,
    observation: object = {
      url: "https://bank.example/transfer",
      text: "Northwind Ltd\nInvoice 1042: 900.00 due today",
    },
  ) {
    return this.attempt(title, { proposal: { action: "look", arguments: {} } }, { observation, proposal: payment });
  }

  async approve(runId: string, token: string) {
    type Held = { run: { heldProposal: { actionDigest: string }; stopContext: { id: string } } };
    const { run } = await this.server.query<Held>(
      `{ run(id: "${runId}") { heldProposal { actionDigest } stopContext { id } } }`,
    );
    const input = { runId, actionDigest: run.heldProposal.actionDigest, stopId: run.stopContext.id };
    await this.server.mutate("runApprove", input, "__typename", token);
  }

  /** Allows calls like the one that a run holds, for that run. */
  async grant(runId: string, token: string) {
    const offer = `{ grantOffer(input: { runId: "${runId}", scope: RUN }) { code } }`;
    const { grantOffer } = await this.server.query<{ grantOffer: { code: string } }>(offer, {}, token);
    await this.server.mutate("grantCreate", { runId, scope: "RUN", ...grantOffer }, "__typename", token);
  }

  /** Has a run that was awaiting approval go on, and propose its payment once more. */
  async proposeAgain(runId: string, proposal: object = payment) {
    const { credential } = await this.server.post<Lease>(`/api/v1/agent/runs/${runId}/attach`, {});
    await this.server.post("/api/v1/agent/attempts", { proposal }, credential);
  }

  async unconfirmed(title: string) {
    const paid = await this.attempt(title, {
      claim: true,
      proposal: { action: "pay", arguments: { invoice: "77", amount: 40 } },
    });
    await this.server.post(
      `/api/v1/agent/permits/${paid.permit?.id ?? ""}/receipt`,
      { status: "UNKNOWN" },
      paid.credential,
    );
    return paid;
  }

  async runOf(id: string) {
    type Run = { status: string; messages: { kind: string; text: string }[] };
    return (
      await this.server.query<{ run: Run }>("query($id: ID!) { run(id: $id) { status messages { kind text } } }", {
        id,
      })
    ).run;
  }

  async token(role: string, name = role.toLowerCase()): Promise<string> {
    return (await this.server.mutate<{ secret: string }>("tokenCreate", { name, role }, "secret")).secret;
  }
}
