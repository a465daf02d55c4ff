# The factory of the sample databases.
format: 1
name: shop
model: rules
agents:
  lead: {instructions: Keep the build moving., memory: [house-rules], prefer: [ESCALATE]}
  chief: {instructions: Find another way., model: stand-in/large}
  planner: {instructions: Cover what is unmet.}
  warden: {instructions: Judge each note., model: stand-in/large}
supervisor: {agent: chief}
planner: {agent: planner, autonomy: suggest}
scan: {every: 100d, remindAfter: 10s}
workflows:
  build:
    supervisor: {agent: lead}
    intakes: [implement]
    stations:
      implement:
        queue: coder
        memory: [house-rules]
        produces: [patch]
        checks: {not-empty: artifacts.patch != ""}
        lease: 1h
        next: review
      review: {crew: [reviewer, auditor], requires: [patch], lease: 1h, next: ci}
      ci: {wait: {signal: green}, next: publish}
      publish: {call: {intakes: [docs/write]}, next: done}
  docs:
    intakes: [write]
    stations:
      write: {queue: writer, lease: 1h, next: done}
  billing:
    intakes: [charge]
    stations:
      charge: {queue: clerk, policy: payments, lease: 1h, next: done}
policies:
  payments:
    mode: exact
    guardian: warden
    budget: {steps: 50, cost: 2.5}
    permitLifetime: 1h
    actions:
      balance: {effect: read}
      note: {effect: write}
      mail: {effect: write}
      wire: {effect: write, service: bank}
      pay: {effect: transaction, once: arguments.invoice, arguments: {type: object, required: [invoice]}}
    totals:
      wired: {sum: 'action == "wire" ? arguments.amount : 0', max: 100, per: 1d}
    rules:
      - {deny: 'action == "pay" && arguments.invoice == "forged"', reason: That invoice is not ours.}
      - {ask: action == "mail", guardian: false}
      - {allow: action == "note"}
      - {allow: action != "note", guardian: false}
