import { expect, type Page } from "@playwright/test";
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type Provider from "oidc-provider";

/** The provider's groups of each person that it knows. Anyone else signs in there too, and is in none. */
const groupsOf: Record<string, string[]> = {
  ada: ["accounts"],
  bob: ["accounts"],
  cy: ["staff"],
  olga: ["admins"],
};

const admit = [
  { providerGroup: "admins", role: "owner" },
  { providerGroup: "staff", role: "operator" },
  { providerGroup: "accounts", role: "operator", groups: ["finance"] },
];

const seconds = 600;

async function newProvider(issuer: string, secret: string, serverUrls: string[]) {
  const { Provider } = await import("oidc-provider"); // It is slow to load, and most tests do without.
  const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
  const callbacks = serverUrls.map((url) => `${url}/session/oidc/callback`);
  return new Provider(issuer, {
    clients: [{ client_id: "andon", client_secret: secret, redirect_uris: callbacks }],
    jwks: { keys: [key] },
    cookies: { keys: [randomUUID()] },
    pkce: { required: () => true },
    claims: { email: ["email", "email_verified"], profile: ["groups"] },
    ttl: { AccessToken: seconds, Grant: seconds, IdToken: seconds, Interaction: seconds, Session: seconds },
    // The package's own pages load a font from the internet.
    features: { devInteractions: { enabled: false } },
    findAccount: (_, name) => ({
      accountId: name,
      claims: () => ({ sub: name, email: `${name}@example.com`, email_verified: true, groups: groupsOf[name] ?? [] }),
    }),
  });
}

/** Asks for a name, and takes that as a sign-in and a consent. */
async function interact(provider: Provider, request: IncomingMessage, response: ServerResponse) {
  const accountId = new URLSearchParams(request.url?.split("?")[1]).get("name");
  if (!accountId) {
    const form = '<form><label>Your name <input name="name"></label><button>Go on</button></form>';
    response.setHeader("Content-Type", "text/html").end(form);
    return;
  }
  const grant = new provider.Grant({ accountId, clientId: "andon" });
  grant.addOIDCScope("openid email profile");
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  await provider.interactionFinished(request, response, result);
}

/** The npm package oidc-provider on loopback. It answers once it has been told the servers' addresses. */
export async function startProvider() {
  const [server, secret] = [createServer(), randomUUID()];
  await once(server.listen(0, "127.0.0.1"), "listening");
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    settings: { oidc: { issuer, clientId: "andon", clientSecretEnv: "OIDC_SECRET", admit } },
    env: { OIDC_SECRET: secret },
    async serve(serverUrls: string[]) {
      const provider = await newProvider(issuer, secret, serverUrls);
      const answer = provider.callback();
      server.on("request", (request, response) => {
        void (request.url?.startsWith("/interaction/")
          ? interact(provider, request, response)
          : answer(request, response));
      });
    },
    stop: () => server.close().closeAllConnections(),
  };
}

/** Goes from the sign-in screen that the page shows to the provider, and says who it is there. */
export async function visitProviderAs(page: Page, name: string) {
  await page.getByRole("link", { name: "Continue with" }).click();
  await page.getByLabel("Your name").fill(name);
  await page.getByRole("button", { name: "Go on" }).click();
}

/** Signs in as NAME@example.com from the sign-in screen that the page shows. Each person needs a browser context of their own. */
export async function signInAs(page: Page, name: string) {
  await visitProviderAs(page, name);
  await expect(page.getByRole("banner")).toContainText(`${name}@example.com`);
}
