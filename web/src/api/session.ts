import { cache, sessionKey } from "./cache";
import { ApiError, unanswered } from "./request";

async function callSession(method: "POST" | "DELETE", headers?: HeadersInit): Promise<void> {
  const response = await fetch("/session", { method, headers }).catch(() => null);
  if (response?.ok) return;
  const problem = (await response?.json().catch(() => null)) as { code: string; detail: string } | null | undefined;
  throw problem ? new ApiError({ message: problem.detail, extensions: { code: problem.code } }) : unanswered();
}

/** Trades a token for a cookie. The page keeps no copy of either. */
export async function signIn(token: string): Promise<void> {
  if (/[^ -~]/.test(token)) throw new Error("That is not a token: it has characters that no token has.");
  await callSession("POST", { Authorization: `Bearer ${token}` });
  // Nothing that an earlier caller could read is left for this one.
  cache.removeQueries({ predicate: (query) => query.queryKey[0] !== sessionKey[0] });
  await cache.resetQueries({ queryKey: sessionKey });
}

export async function signOut(): Promise<void> {
  await callSession("DELETE");
  sessionStorage.clear();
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
