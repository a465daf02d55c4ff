format: 1
name: shop

agents:
  lead:
    instructions: Keep the work moving. Pass up what a retry cannot mend.
    model: local/judge
    memory: [house-rules]
  checker:
    instructions: Read the failed check, and say what to fix.
  chief:
    instructions: Find another way to finish the work, or ask a person.
    prefer: [ESCALATE]
  planner:
    instructions: Cover what is unmet with as few new items as you can.

supervisor: { agent: chief }
planner: { agent: planner, autonomy: suggest }

workflows:
  build:
    supervisor: { agent: lead, limitPerPiece: 1 }
    specialists: { checks: checker }
    intakes: [implement]
    stations:
      implement: { queue: coder, lease: 1h, next: review, routes: [hotfix/triage] }
      review: { crew: [reviewer, auditor], next: release, routes: [implement] }
      release: { wait: { signal: shipped, within: 1h }, next: done }
  hotfix:
    intakes: [triage]
    stations:
      triage: { queue: medic, lease: 1h, next: done }
  payments:
    intakes: [pay]
    stations:
      pay: { queue: payer, lease: 1h, policy: payments, next: done }

policies:
  payments:
    actions:
      look: { effect: read, arguments: { type: object } }
      pay: { effect: transaction, arguments: { type: object } }
    rules:
      - ask: action == "pay" && arguments.amount > 500
        reason: A payment over 500 needs approval.
      - allow: "true"
