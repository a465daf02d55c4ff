import { Webhook } from "standardwebhooks";
import { AndonError, messageOf } from "./errors.js";

/** What a server sends to a webhook. A repeat has the same `webhook-id` header. */
export interface WebhookEvent {
  /** Such as `action.approved`, `run.recovered` or `inbox.opened`. */
  type: string;
  timestamp: string;
  /** In an event of a run, `id` is what `andon.resume` takes. */
  data: { id: string; factory: string; url: string } & Record<string, unknown>;
}

/**
 * Returns the event in a webhook's request. Pass the body exactly as it came.
 * A request that the secret did not sign within five minutes of now is refused as `UNAUTHENTICATED`.
 */
export function verifyWebhook(
  secret: string,
  body: string | Uint8Array,
  headers: Headers | Record<string, string | string[] | undefined>,
): WebhookEvent {
  const webhook = new Webhook(secret);
  const entries = Symbol.iterator in headers ? [...headers] : Object.entries(headers);
  try {
    return webhook.verify(
      body,
      Object.fromEntries(entries.map(([name, value]) => [name, String(value)])),
    ) as WebhookEvent;
  } catch (cause) {
    throw new AndonError(`the webhook is not genuine: ${messageOf(cause)}`, "UNAUTHENTICATED", {}, { cause });
  }
}
