import { cache, forgetSession, keepOnlyFor, sessionKey } from "./cache";
import { SessionDocument, type SessionQuery } from "./generated/graphql";
import { ApiError, hasCode, request, unanswered } from "./request";

// A browser's tabs share one cookie, so a sign-in or a sign-out in one changes who is at all the others.
const otherTabs = new BroadcastChannel("andon.session");
otherTabs.addEventListener("message", () => void readSessionAgain());

async function readSessionAgain(): Promise<void> {
  await cache.cancelQueries({ queryKey: sessionKey });
  await cache.refetchQueries({ queryKey: sessionKey });
}

/** Returns who is signed in, or null. By then the tab holds nothing of anyone else's. */
export async function readSession({ signal }: { signal: AbortSignal }): Promise<SessionQuery | null> {
  const session = await request(SessionDocument, {}, signal).catch((error: unknown) => {
    if (hasCode(error, "UNAUTHENTICATED")) return null;
    throw error;
  });
  keepOnlyFor(session?.me.tokenId ?? null);
  return session;
}

async function callSession(method: "POST" | "DELETE", headers?: HeadersInit): Promise<void> {
  const response = await fetch("/session", { method, headers }).catch(() => null);
  if (response?.ok) {
    otherTabs.postMessage(null);
    return;
  }
  const problem = (await response?.json().catch(() => null)) as { code: string; detail: string } | null | undefined;
  throw problem ? new ApiError({ message: problem.detail, extensions: { code: problem.code } }) : unanswered();
}

/** The OpenID provider at which people sign in. A server that has none gives neither field. */
export interface Provider {
  name?: string;
  url?: string;
}

export async function readProvider({ signal }: { signal: AbortSignal }): Promise<Provider> {
  const response = await fetch("/session/provider", { signal });
  if (!response.ok) throw unanswered();
  return (await response.json()) as Provider;
}

/** Trades a token for a cookie. The page keeps no copy of either. */
export async function signIn(token: string): Promise<void> {
  if (/[^ -~]/.test(token)) throw new Error("That is not a token: it has characters that no token has.");
  await callSession("POST", { Authorization: `Bearer ${token}` });
  await cache.resetQueries({ queryKey: sessionKey });
}

export async function signOut(): Promise<void> {
  await callSession("DELETE");
  forgetSession();
  location.assign("/");
}

/** Spends the sign-in link in the address, if there is one, and returns why that failed. */
export async function followSignInLink(): Promise<Error | null> {
  const secret = /^#link=(\w+)/.exec(location.hash)?.[1];
  if (!secret) return null;
  history.replaceState(null, "", location.pathname + location.search);
  return callSession("POST", { Authorization: `Link ${secret}` }).then(
    () => null,
    (error: unknown) => error as Error,
  );
}
