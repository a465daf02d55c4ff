import { isBadContent, messageOf, NotDone, ReceiptError } from "./errors.js";
import { resend, withGrace } from "./time.js";
import type { RequestBody, Transport } from "./transport.js";

/** How long a receipt is still tried after its call was aborted. */
export const graceMs = 10_000;

type Receipt = RequestBody<"/agent/permits/{id}/receipt">;

/** A claimed permit. Its receipt must be sent with the credential that claimed it. */
export interface Claim {
  permitId: string;
  credential: string;
}

/** Each of these has ended an action. It proves nothing about a gated function that called that one. */
const spent = new WeakSet<NotDone>();

/** Calls a permitted function once, and reports what came of it. */
export async function carryOut<Result>(
  transport: Transport,
  claim: Claim,
  act: () => Result,
  signal?: AbortSignal,
): Promise<Awaited<Result>> {
  if (signal?.aborted) {
    // Nothing may be awaited between this look and the action.
    await takeBack(transport, claim.credential, claim.permitId, claim.permitId);
    signal.throwIfAborted();
  }
  let result: Awaited<Result>;
  try {
    result = await act();
  } catch (error) {
    const status = error instanceof NotDone && !spent.has(error) ? "FAILED" : "UNKNOWN";
    if (error instanceof NotDone) spent.add(error);
    await report(transport, claim, { status, result: { error: messageOf(error) } }, signal);
    throw error;
  }
  await report(transport, claim, { status: "SUCCEEDED", result: jsonOrNothing(result) }, signal);
  return result;
}

async function report(transport: Transport, claim: Claim, receipt: Receipt, signal?: AbortSignal): Promise<void> {
  try {
    await withGrace(graceMs, signal, async (signal) => {
      const options = { id: claim.permitId, bearer: claim.credential, signal };
      const send = (body: Receipt) =>
        resend(transport.patienceMs, signal, () => transport.post("/agent/permits/{id}/receipt", body, options));
      await send(receipt).catch((error: unknown) => {
        // The status must arrive, even if the result is too large.
        if (isBadContent(error)) return send({ status: receipt.status });
        throw error;
      });
    });
  } catch (cause) {
    throw new ReceiptError(claim.permitId, receipt.status, cause, () => report(transport, claim, receipt));
  }
}

/**
 * Says that a permit's action did not happen, naming the permit by its attempt's key if it never came.
 * The server refuses this if none was claimed. If this is lost too, a person is asked.
 */
export async function takeBack(transport: Transport, bearer: string, key: string, permitId?: string): Promise<void> {
  // The action was not tried, so no two of these must look like one failure.
  const receipt: Receipt = { status: "FAILED", fingerprint: key };
  await withGrace(graceMs, AbortSignal.abort(), (signal) =>
    resend(transport.patienceMs, signal, () =>
      permitId
        ? transport.post("/agent/permits/{id}/receipt", receipt, { id: permitId, bearer, signal })
        : transport.post("/agent/attempts/receipt", receipt, { idempotencyKey: key, bearer, signal }),
    ),
  ).catch(() => undefined);
}

function jsonOrNothing(value: unknown): unknown {
  try {
    return JSON.parse(JSON.stringify(value));
  } catch {
    return undefined;
  }
}
