# Uses every key of the factory file.
format: 1
name: every-key
model: rules
loopLimit: 4
agents:
  lead: {instructions: Keep the work moving., model: [stand-in/large, rules], memory: [house-rules], enabled: false, prefer: [WAIT, ESCALATE]}
  warden: {model: stand-in/large}
supervisor: {agent: lead, limitPerPiece: 1, limitPerOrder: 3}
planner: {agent: lead, autonomy: act}
scan: {every: 5m, refusals: 2, remindAfter: 1d}
workflows:
  build:
    intakes: [implement]
    supervisor: {agent: lead, limitPerPiece: 3}
    specialists: {contract: lead, checks: lead, evaluation: lead, runtime: lead, worker: lead, crew: lead, routing: lead, retries: lead}
    stations:
      implement:
        queue: coder
        accepts: card.title != ""
        produces: [patch, tests]
        checks: {tests-pass: artifacts.tests == "pass"}
        memory: house-rules
        policy: careful
        retries: 2
        backoff: 0s
        retryOn: [checks]
        fallback: senior
        lease: 1m
        startWithin: 1h30m
        timeout: 1.5 hours
        silence: 20m
        next: review
        routes: [docs/write, "other:build/implement"]
      review: {crew: [reviewer, auditor], requires: patch, routes: [ci, implement]}
      ci: {wait: {signal: ci-green, within: 30m}, next: publish}
      publish: {call: {intakes: [docs/write], within: 2h}, next: done}
  docs:
    intakes: write
    stations: {write: {queue: writer, next: done}}
policies:
  careful:
    mode: exact
    onDeny: reject
    maxDenials: 3
    loopAfter: 5
    enforce: false
    guardian: warden
    executor: warden
    origins: ["https://billing.example"]
    budget: {runs: 5, steps: 50, tokens: 200000, cost: 1.5, time: 30m}
    receiptWithin: 1m
    permitLifetime: 30s
    approvalLifetime: 1h
    abandonAfter: 2h
    askIn: conversation
    actions:
      finish: {effect: local}
      pay: {effect: transaction, arguments: {type: object, required: [invoice]}, once: arguments.invoice, service: bank}
      "*":
    rules:
      - {deny: 'action == "pay" && arguments.amount > 1000', reason: Too much.}
      - {ask: 'action == "Bash" && !shell(arguments.command).known', effect: transaction, approvals: 2, group: finance, excludeOrderer: true}
      - {allow: true, guardian: false}
    totals:
      paid: {sum: 'action == "pay" ? arguments.amount : 0', by: arguments.to, max: 500.5, per: 12h, approvals: 3, group: board, excludeOrderer: true}
