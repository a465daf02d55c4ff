package packed

const dictionaryID = 1

// dictionary has the words that events share. Stored events cannot be read without it, so it never
// changes. A better one would get the next ID, and be added beside it.
const dictionary = `"type":"decision.opened""data":{"cardId":"card_01","decisionId":"decision_01","failureClass":"","parentId":"","situationDigest":"` +
	`","tier":"WORKFLOW","trigger":"FAILURE"}}"type":"decision.settled","decidedBy":"","destination":"","escalation":"","guidanceDigest":"` +
	`","options":[{"action":"RETRY"},{"action":"ESCALATE"}],"runId":"run_01","status":"DECIDED","supervisor":"` +
	`"type":"model.called","callId":"call_01","inputDigest":"","promptDigest":"","schemaDigest":"` +
	`"type":"model.replied","cachedInputTokens":null,"inputTokens":,"latencyMs":,"outputTokens":,"replyDigest":"` +
	`"type":"run.stopped","category":"EXECUTION","dispatchCertainty":"","failureCode":"","reasonCode":"","stopId":"stop_01` +
	`"subject":"card_01"type":"card.opened","data":{"cardId":"card_01","intake":"","parentId":"","titleDigest":"` +
	`"type":"run.started","data":{"cardId":"card_01","definitionVersion":1,"factory":"","kind":"WORKER","memory":null,"policy":"","queue":"` +
	`","station":"","taskDigest":"","workOrderId":"order_01"type":"run.completed","data":{"artifactsDigest":"` +
	`"type":"guardian.judgment","judgment":"ALLOW","person":{"id":"user_01` +
	`","type":"attempt.started","at":"20","data":{"attemptId":"attempt_01","observationDigest":"","observationId":""}}` +
	`","type":"executor.outcome","at":"20","messageDigest":"` + emptyDigest + `","outcome":"PROPOSAL"}}` +
	`","type":"policy.verdict","at":"20","definitionVersion":1,"effect":"WRITE","needsGuardian":false,"policy":"","policyDigest":"` +
	`","reasonDigest":"` + emptyDigest + `","verdict":"ALLOW","waived":false}}` +
	`","type":"permit.issued","at":"20","data":{"action":"","actionDigest":"","effect":"WRITE","expiresAt":"20Z","guardian":"","observationId":"` +
	`","permitId":"permit_01","service":"","totals":[{"chargeId":"charge_01","max":"","name":"","per":"24h0m0s"}],"waived":false}}` +
	`","type":"permit.claimed","at":"20","type":"receipt.recorded","at":"20","data":{"actionDigest":"` +
	`","author":"run_01","contradicts":false,"noteDigest":"` + emptyDigest + `","outcome":"SUCCEEDED","permitId":"permit_01` +
	`","referenceDigest":"` + emptyDigest + `","resultDigest":"","source":"EXECUTOR","status":"SUCCEEDED"}}` +
	`{"alg":"EdDSA","kid":""}` + "\n" + `{"v":1,"subject":"run_01","seq":,"prev":"Z","actor":"token_01`

// emptyDigest is the SHA-256 of no text.
const emptyDigest = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
