// Verifies the notification on standard input with the reference library, and prints its payload.

import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";

/** @type {{secret: string, headers: Record<string, string>, body: string}} */
const { secret, headers, body } = JSON.parse(await text(process.stdin));
const webhook = new Webhook(secret);

assert.throws(() => webhook.verify(`${body} `, headers));
console.log(JSON.stringify(webhook.verify(body, headers)));
