openapi: 3.1.0
info:
  title: Andon REST API
  version: "1"
  description: >-
    What agents, services and people do to runs. Everything else is GraphQL, at /graphql, whose field names
    and enum values these bodies share. Enums may gain values and replies may gain fields.
    An unknown field in a request is refused.
servers: [{url: /api/v1}]
security: [{bearer: []}]
tags:
  - {name: agent, description: "With a worker token, or the run's credential."}
  - {name: service, description: "With a service token, whose name is the service's."}
  - {name: owner, description: "With an owner or operator token. Evidence may be read with a viewer's too."}

paths:
  /openapi.json:
    get:
      operationId: describe
      summary: This file.
      security: []
      responses:
        "200": {description: An OpenAPI description., content: {application/json: {schema: {type: object}}}}

  /agent/runs:
    post:
      operationId: runStart
      tags: [agent]
      summary: Start a run that stands alone, with a worker token.
      parameters: [&key {$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [factory, policy, task]
              properties:
                factory: {type: string}
                policy: {type: string}
                task: {type: string}
                workspace: {type: string, description: The folder that rules see as `workspace`.}
      responses: &lease
        "200": {description: The run and its credential., content: {application/json: {schema: {$ref: "#/components/schemas/Lease"}}}}
        default: &problem {$ref: "#/components/responses/Problem"}

  /agent/runs/{id}/attach:
    post:
      operationId: runAttach
      tags: [agent]
      summary: Get a new credential, with the token that holds the run. There is none while the run is paused.
      parameters: [&id {$ref: "#/components/parameters/ID"}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                waitSeconds: {type: integer, minimum: 0, description: How long to wait for a pause to end. Longer than 60 counts as 60.}
                claimNumber: {type: integer, description: Refuses if the run has been claimed again since.}
                workspace: {type: string, description: The folder that a card's run works in. Rules know it as `workspace`.}
                contained: {type: boolean, description: Says that the program of a card's run is contained. Rules know it as `contained` until the run is claimed again.}
      responses: *lease

  /agent/runs/{id}/wait:
    post:
      operationId: runWait
      tags: [agent]
      summary: Wait for a pause to end, and learn whether the run goes on. It takes the token that holds the run, or the run's credential.
      parameters: [*id]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                waitSeconds: {type: integer, minimum: 0, description: How long to wait while the state is WAITING. Longer than 60 counts as 60.}
                credential: {type: string, description: The one that the holder has. It gets a new one only if this has ended.}
                claimNumber: {type: integer, description: The state is OVER if the run has gone back to its queue since this claim.}
                messagesRead: {type: integer, minimum: 0, description: "The last reply's, or 0 once an attempt has had a verdict. Without it, what was said earlier is not told."}
                resumable: {type: boolean, description: "As in an attempt. A decline is then told when its action is proposed again, and not here."}
      responses:
        "200": {description: How the run stands., content: {application/json: {schema: {$ref: "#/components/schemas/Standing"}}}}
        default: *problem

  /agent/attempts:
    post:
      operationId: attemptSubmit
      tags: [agent]
      summary: Submit one step of the credential's run. Act only on the verdict PERMITTED, with a claimed permit.
      parameters: [*key]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              oneOf: [{required: [proposal]}, {required: [clarification]}, {required: [authorizationRequest]}, {required: [refusal]}]
              properties:
                observation: &observation
                  type: object
                  description: What the agent sees. A different one voids the run's unclaimed permits.
                  properties: {url: {type: string}, text: {type: string}, data: true, image: {type: string}}
                claim: {type: boolean, description: Claims the permit in the same commit.}
                canPrompt: {type: boolean, description: "The agent will put any question that comes with the permit to its own user before it acts. It needs `claim`."}
                receiptOptional: {type: boolean, description: "The agent may never learn what came of the action, and so send no receipt. It needs `claim`."}
                movedOn: {type: boolean, description: "Nothing waits any more for the approval over which the run may be paused. It needs `claim`."}
                conversation: {type: boolean, description: "A run with no card is a person's own conversation, so a loop refuses the call and does not pause the run. It needs `claim`."}
                turn: {type: string, description: "The same for the calls that a model asked for at once. Equal ones then count once toward a loop. It needs `claim`."}
                resumable: {type: boolean, description: "The agent may be replaying another process's calls. An outside effect that the run has done, or an action that a person has declined in it, is then REJECTED with what came of it. It needs `claim`."}
                proposal:
                  type: object
                  required: [action]
                  properties: {action: {type: string}, arguments: true, rationale: {type: string}}
                clarification: &words {type: object, required: [message], properties: {message: {type: string}}}
                authorizationRequest: *words
                refusal: *words
      responses:
        "200":
          description: The verdict.
          content:
            application/json:
              schema:
                type: object
                required: [attemptId, verdict]
                properties:
                  attemptId: {type: string}
                  verdict: {enum: [PERMITTED, REJECTED, STOPPED]}
                  permit: {$ref: "#/components/schemas/Permit"}
                  stopContext: {$ref: "#/components/schemas/StopContext"}
                  reason: {type: string}
                  tell: &tell {type: string, description: "What to tell the model, as the result of a call that must not be carried out."}
                  startWithinMs: &startWithinMs {type: integer, description: "With a permit, how long after this request was sent its action may still start."}
                  endTurn: {type: boolean, description: "The agent of a `conversation` has gone on with a loop, and should hand back to its user."}
        default: *problem

  /agent/steps:
    post:
      operationId: stepTake
      tags: [agent]
      summary: Have the executor that the run's policy names propose the next action, and answer that as any attempt.
      parameters: [*key]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                observation: *observation
                claim: {type: boolean, description: Claims the permit in the commit that issues it.}
                tools:
                  type: array
                  description: What the caller can carry out. Without it, the model is offered each action that the policy names.
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: {type: string}
                      description: {type: string}
                      arguments: {description: A JSON Schema., type: object}
                      targets: {type: boolean, description: "Its argument `element` is an ID in the observation's `data.elements`."}
                blocked: {type: string, description: "An address outside the policy's origins that the page tried to go to. It stops the run."}
                secrets: {type: array, maxItems: 256, items: {type: string}, description: "Values to mask in the observation, and to put in place of their masks in the model's action. They are not stored."}
      responses:
        "200":
          description: What the model came up with, and the verdict.
          content:
            application/json:
              schema:
                type: object
                required: [attemptId, verdict, outcome]
                properties:
                  attemptId: {type: string}
                  verdict: {enum: [PERMITTED, REJECTED, STOPPED]}
                  permit: {$ref: "#/components/schemas/Permit"}
                  stopContext: {$ref: "#/components/schemas/StopContext"}
                  reason: {type: string}
                  tell: *tell
                  startWithinMs: *startWithinMs
                  outcome: {enum: [PROPOSAL, CLARIFICATION, AUTHORIZATION_REQUEST, REFUSAL, NONE]}
                  message: {type: string}
                  proposal: {$ref: "#/components/schemas/Proposal"}
                  effect: {enum: [READ, LOCAL, WRITE, TRANSACTION]}
                  origins: {type: array, items: {type: string}, description: The only ones that a browser may reach.}
                  secrets: {type: array, items: {type: string}, description: "Those in the proposal, which everyone else sees masked. Send them with later steps."}
        default: *problem

  /agent/permits/{id}/claim:
    post:
      operationId: permitClaim
      tags: [agent]
      summary: Use a permit, showing its action again. Start the action before the permit expires.
      parameters: [*id, *key]
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [action], properties: {action: {type: string}, arguments: true}}
      responses: &permit
        "200":
          description: The permit.
          content:
            application/json:
              schema: {type: object, required: [permit], properties: {permit: {$ref: "#/components/schemas/Permit"}, startWithinMs: *startWithinMs}}
        default: *problem

  /agent/permits/{id}/receipt:
    post:
      operationId: permitReceipt
      tags: [agent]
      summary: Say what came of a claimed action. The credential that claimed it may always do so.
      parameters: [*id]
      requestBody: &receipt
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [status]
              properties:
                status: {$ref: "#/components/schemas/ReceiptStatus"}
                result: true
                failure: {type: string, description: "How an action that happened went wrong, as a command does that exits with 1. It serves only to notice a loop."}
                fingerprint: {type: string, description: "Any text that changes when the action's output does. It is compared in place of `result` and `failure`, to notice a loop."}
                secrets: {type: array, maxItems: 256, items: {type: string}, description: Values to mask in the result and the failure. They are not stored.}
                promptAnswer: {enum: [APPROVED, REFUSED], description: "What the agent's user answered, if the permit came with a question. REFUSED needs the status FAILED."}
      responses: *permit

  /agent/attempts/receipt:
    post:
      operationId: attemptReceipt
      tags: [agent]
      summary: Send the receipt of an attempt or a step whose answer was lost, under the same Idempotency-Key. NOT_FOUND means that it got no permit.
      parameters: [*key]
      requestBody: *receipt
      responses: *permit

  /agent/runs/{id}/complete:
    post:
      operationId: runComplete
      tags: [agent]
      summary: Finish the credential's run. It is refused while a dispatch is unresolved.
      parameters: [*id]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                artifacts: {type: object}
                route: {type: string, description: "One of the station's routes, instead of `next`."}
                withdraw: {type: boolean, description: "If the run has no card and waits for an approval, withdraws that request first."}
                usage: &usage
                  type: object
                  description: Totals so far.
                  properties:
                    inputTokens: {type: integer}
                    cachedInputTokens: {type: integer}
                    outputTokens: {type: integer}
                    cost: {type: [string, number], description: "A decimal, such as 0.042."}
                log: {$ref: "#/components/schemas/LogBatch"}
      responses: &run
        "200":
          description: The run.
          content:
            application/json:
              schema: {type: object, required: [run], properties: {run: {$ref: "#/components/schemas/Run"}}}
        default: *problem

  /agent/runs/{id}/fail:
    post:
      operationId: runFail
      tags: [agent]
      summary: End the credential's run as a failure.
      parameters: [*id]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [code]
              properties:
                code: {type: string, description: "What went wrong, such as `RUNTIME_ERROR`."}
                message: {type: string}
                usage: *usage
                log: {$ref: "#/components/schemas/LogBatch"}
      responses: *run

  /agent/runs/{id}/log:
    post:
      operationId: runLogAppend
      tags: [agent]
      summary: Add output to the log of the credential's run, even if it has stopped.
      parameters: [*id]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/LogBatch"}
      responses: *run

  /agent/policy-checks:
    post:
      operationId: policyCheck
      tags: [agent]
      summary: Check that a factory has a policy, and that the worker token reaches it. Nothing is stored.
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [factory, policy], properties: {factory: {type: string}, policy: {type: string}}}
      responses:
        "200": {description: It has., content: {application/json: {schema: {type: object}}}}
        default: *problem

  /agent/policy-drafts:
    post:
      operationId: policyDraft
      tags: [agent]
      summary: Draft a factory file from an agent's tools, with a worker token. Every call in it asks a person. Nothing is stored.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [factory, policy]
              properties:
                factory: {type: string}
                policy: {type: string}
                tools:
                  type: array
                  maxItems: 1000
                  items:
                    type: object
                    required: [name]
                    properties: {name: {type: string}, description: {type: string}, inputSchema: {description: A JSON Schema., type: object}}
      responses:
        "200":
          description: The file.
          content:
            application/json:
              schema: {type: object, required: [definition], properties: {definition: {type: string, description: YAML.}}}
        default: *problem

  /service/permits:
    get:
      operationId: servicePermits
      tags: [service]
      summary: List the oldest 500 claimed permits that the service has not answered for.
      responses:
        "200":
          description: The receipts that it owes.
          content:
            application/json:
              schema: {type: object, required: [permits], properties: {permits: {type: array, items: {$ref: "#/components/schemas/Permit"}}}}
        default: *problem

  /service/permits/{id}/receipt:
    post:
      operationId: serviceReceipt
      tags: [service]
      summary: Say what came of an action. After FAILED for a permit that it never saw, a service must refuse that permit.
      parameters: [*id]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [actionDigest, status]
              properties: {actionDigest: {type: string}, status: {$ref: "#/components/schemas/ReceiptStatus"}, reference: {type: string}}
      responses: *permit

  /owner/runs/{id}:
    get:
      operationId: runShow
      tags: [owner]
      summary: Read a run, with the recoveries that are open.
      parameters: [*id]
      responses: *run

  /owner/runs/{id}/retry:
    post:
      operationId: runRetry
      tags: [owner]
      summary: Resume a run whose stop allows a retry.
      parameters: [*id]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                stopId: &stopId {type: string, description: Refuses unless this is the run's current stop.}
      responses: *run

  /owner/runs/{id}/clarify:
    post:
      operationId: runClarify
      tags: [owner]
      summary: Resume a run with an answer. It approves nothing.
      parameters: [*id]
      requestBody: &message
        required: true
        content:
          application/json:
            schema: {type: object, required: [message], properties: {message: {type: string}, stopId: *stopId}}
      responses: *run

  /owner/runs/{id}/approve:
    post:
      operationId: runApprove
      tags: [owner]
      summary: Resume a run, and let its held proposal through once. Approving it a second time needs stopId.
      parameters: [*id]
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [actionDigest], properties: {actionDigest: {type: string}, stopId: *stopId}}
      responses: *run

  /owner/runs/{id}/decline:
    post:
      operationId: runDecline
      tags: [owner]
      summary: Resume a run with a message, and no approval.
      parameters: [*id]
      requestBody: *message
      responses: *run

  /owner/runs/{id}/reconcile:
    post:
      operationId: runReconcile
      tags: [owner]
      summary: State whether a claimed action happened. It resumes nothing.
      parameters: [*id]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [permitId, happened, note]
              properties:
                permitId: {type: string}
                happened: {type: boolean}
                note: {type: string}
                corrects: {type: string, description: "The ID of the earlier statement that this one replaces."}
      responses: *run

  /owner/runs/{id}/revoke:
    post:
      operationId: runRevoke
      tags: [owner]
      summary: End a worker's run.
      parameters: [*id]
      requestBody: {content: {application/json: {schema: {type: object}}}}
      responses: *run

  /owner/runs/{id}/evidence:
    get:
      operationId: runEvidence
      tags: [owner]
      summary: Export a run's chain of signed events.
      parameters: [*id, &disclose {$ref: "#/components/parameters/Disclose"}]
      responses:
        "200": {description: The export., content: {application/json: {schema: {$ref: "#/components/schemas/Export"}}}}
        default: *problem

  /owner/orders/{id}/evidence:
    get:
      operationId: orderEvidence
      tags: [owner]
      summary: Export the chains of a work order, its pieces and its runs.
      parameters: [*id, *disclose, &after {name: after, in: query, description: The last page's `next`., schema: {type: string}}]
      responses: &exports
        "200":
          description: A page of exports. It may be empty and still have a `next`.
          content:
            application/json:
              schema:
                type: object
                required: [exports]
                properties:
                  exports: {type: array, items: {$ref: "#/components/schemas/Export"}}
                  next: {type: string, description: Absent on the last page.}
        default: *problem

  /owner/evidence:
    get:
      operationId: periodEvidence
      tags: [owner]
      summary: Export the whole chain of every subject that has an event in a period.
      parameters:
        - {name: since, in: query, required: true, schema: {type: string, format: date-time}}
        - {name: until, in: query, schema: {type: string, format: date-time}}
        - *disclose
        - *after
      responses: *exports

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
  parameters:
    ID: {name: id, in: path, required: true, schema: {type: string}}
    Disclose: {name: disclose, in: query, description: Adds the texts behind the digests., schema: {type: boolean}}
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: The same key and body give the first result again. The same key with another body is a CONFLICT.
      schema: {type: string}
  responses:
    Problem:
      description: A refusal.
      content:
        application/problem+json:
          schema:
            type: object
            required: [title, status, code, detail]
            properties:
              title: {type: string}
              status: {type: integer}
              code:
                enum: [INVALID_INPUT, CURSOR_EXPIRED, UNAUTHENTICATED, FORBIDDEN, NOT_FOUND, CONFLICT, RECOVERY_NOT_ALLOWED, UNRESOLVED_DISPATCH,
                  RUN_NOT_ACTIVE, PERMIT_INVALID, NOT_OFFERED, REPLAN_NOT_ALLOWED, LIMIT_EXCEEDED, RATE_LIMITED, INTERNAL, UNAVAILABLE]
              detail: {type: string, description: "What is wrong, and what to do next."}
              faults:
                type: array
                description: Every mistake in a refused proposal or draft. `line` and `column` count from 1, and are 0 outside a file.
                items:
                  type: object
                  required: [line, column, path, message]
                  properties: {line: {type: integer}, column: {type: integer}, path: {type: string}, message: {type: string}}
              tell: *tell
  schemas:
    LogBatch:
      type: object
      properties:
        text: {type: string, description: "At most 256 KiB of whole lines. Only the last batch may end within a line."}
        after: {type: integer, description: "How many lines the program printed before these. It makes the batch safe to send again."}
        last: {type: boolean, description: "Says that no more will come. A result's batch is always the last."}
    Lease:
      type: object
      required: [run, credential, messages]
      properties:
        run: {$ref: "#/components/schemas/Run"}
        credential: &optionalText {type: [string, "null"]}
        messages:
          type: array
          description: What people have told the run since it last stopped.
          items: &runMessage
            type: object
            required: [kind, text, author, createdAt]
            properties:
              kind: {$ref: "#/components/schemas/Recovery"}
              text: {type: string}
              actionDigest: {type: string}
              author: {type: string}
              createdAt: &time {type: string, format: date-time}
    Standing:
      type: object
      required: [state, status, stopContext, credential, messages]
      properties:
        state:
          enum: [RUNNING, WAITING, OVER]
          description: "RUNNING: propose again, unless there is a `tell`. WAITING: a person can end the pause. OVER: this agent can do nothing more."
        status: &runStatus {enum: [QUEUED, RUNNING, PAUSED, COMPLETED, FAILED, BLOCKED, TERMINATED, REVOKED]}
        stopContext: {anyOf: [{$ref: "#/components/schemas/StopContext"}, {type: "null"}]}
        credential: {type: [string, "null"], description: "A new one, if the holder's had ended."}
        messages: {type: array, description: What people have said that the agent must read before it proposes again., items: *runMessage}
        messagesRead: {type: integer, description: Send it with the next wait.}
        tell: *tell
    Run:
      type: object
      required: [id, status, task, stopContext, heldProposal, unresolvedDispatches, openRecoveries, usage, createdAt]
      properties:
        id: {type: string}
        status: *runStatus
        task: {type: string}
        policy: *optionalText
        artifacts: {type: [object, "null"]}
        leaseExpiresAt: {type: [string, "null"], format: date-time}
        failureCode: *optionalText
        stopContext: {anyOf: [{$ref: "#/components/schemas/StopContext"}, {type: "null"}]}
        heldProposal: {anyOf: [{$ref: "#/components/schemas/Proposal"}, {type: "null"}]}
        unresolvedDispatches: {type: array, items: {$ref: "#/components/schemas/Permit"}}
        openRecoveries: {type: array, items: {$ref: "#/components/schemas/Recovery"}}
        usage:
          type: object
          description: Null means unknown or unpriced.
          required: [steps]
          properties:
            steps: {type: integer}
            unpricedSteps: {type: integer}
            inputTokens: &optionalCount {type: [integer, "null"]}
            cachedInputTokens: *optionalCount
            outputTokens: *optionalCount
            cost: *optionalText
        createdAt: *time
    StopContext:
      type: object
      required: [id, version, category, source, reasonCode, message, recoveryAction, attemptId, observationId, dispatchCertainty, createdAt]
      properties:
        id: {type: string}
        version: {type: integer}
        category: {enum: [REFUSAL, CLARIFICATION, AUTHORIZATION, POLICY, CAPABILITY, PROVIDER, INVALID_OUTPUT, EXECUTION, LIMIT, UNKNOWN]}
        source: {enum: [EXECUTOR, GUARDIAN, POLICY, PROVIDER, RUNTIME, OWNER]}
        reasonCode: {type: string}
        message: {type: string}
        recoveryAction: {enum: [RETRY, FIX_CONFIGURATION, CLARIFY, APPROVE, RECONCILE, NEW_TASK, INSPECT]}
        attemptId: *optionalText
        observationId: *optionalText
        dispatchCertainty: {enum: [NOT_DISPATCHED, CONFIRMED, UNCONFIRMED]}
        createdAt: *time
    Proposal:
      type: object
      required: [action, arguments, actionDigest]
      properties:
        action: {type: string}
        arguments: true
        actionDigest: {type: string, description: "The hex SHA-256 of the RFC 8785 form of {action, arguments}."}
    Permit:
      type: object
      required: [id, actionDigest, expiresAt, claimed, outcome, unresolved]
      properties:
        id: {type: string}
        actionDigest: {type: string}
        expiresAt: *time
        claimed: {type: boolean}
        outcome: {enum: [SUCCEEDED, FAILED, null]}
        unresolved: {type: boolean}
        promptAnswer: {enum: [UNANSWERED, APPROVED, REFUSED], description: "Set if the permit came with a question, in `reason`, for the agent's own user."}
        proposal: {$ref: "#/components/schemas/Proposal"}
    Export:
      type: object
      required: [events, head]
      properties:
        events: {type: array, items: {type: string}, description: "Compact JWS, in order."}
        head: {type: string, description: "A compact JWS that signs the subject, the count and the last event."}
        disclosures: {type: object, additionalProperties: {type: string}, description: "Texts, by their digests."}
    ReceiptStatus: {enum: [SUCCEEDED, FAILED, UNKNOWN], description: FAILED means that it definitely did not happen.}
    Recovery: {enum: [RETRY, CLARIFY, APPROVE, DECLINE, RECONCILE]}
