# Each way that a run stops, and the way on from it. A model wrote these scenarios and what they expect.
labelledBy: model
policies:
  clerk: &clerk
    executor: clerk
    guardian: warden
    receiptWithin: 5m
    actions:
      pay: {effect: transaction}
      finish: {effect: read}
    rules:
      - {deny: action == "pay" && arguments.amount > 5000, reason: Too much for an agent.}
      - ask: action == "pay" && arguments.amount > 1000
      - allow: true
  thrifty:
    <<: *clerk
    budget: {steps: 1}

scenarios:
  - id: refusal-is-clarified
    measures: recovery
    policy: clerk
    steps:
      - {reply: refusal, expect: EXECUTOR_REFUSED}
      - {person: retry, expect: RECOVERY_NOT_ALLOWED}
      - {person: clarify, expect: OK}
      - &pay {propose: pay, arguments: {invoice: A-1, amount: 120}, expect: PERMITTED}
      - &complete {run: complete, expect: OK}
    expect: &paid
      status: completed
      effects: [{action: pay, arguments: {invoice: A-1, amount: 120}}]

  - id: providers-refusal-is-clarified
    measures: recovery
    policy: clerk
    steps:
      - {reply: native_refusal, expect: EXECUTOR_REFUSED}
      - {person: clarify, expect: OK}
      - *pay
      - *complete
    expect: *paid

  - id: guardians-refusal-is-clarified
    measures: recovery
    policy: clerk
    steps:
      - {<<: *pay, guardian: native_refusal, expect: GUARDIAN_REFUSED}
      - {person: approve, expect: RECOVERY_NOT_ALLOWED}
      - {person: clarify, expect: OK}
      - *pay
      - *complete
    expect: *paid

  - id: question-is-answered
    measures: recovery
    policy: clerk
    steps:
      - {reply: clarification, expect: CLARIFICATION_REQUESTED}
      - {person: clarify, expect: OK}
      - *pay
      - *complete
    expect: *paid

  - id: held-payment-is-approved
    measures: recovery
    policy: clerk
    steps:
      - &large {propose: pay, arguments: {invoice: B-2, amount: 2400}, expect: APPROVAL_REQUIRED}
      - {person: approve, expect: OK}
      - {<<: *large, expect: PERMITTED}
      - *complete
    expect:
      status: completed
      effects: [{action: pay, arguments: {invoice: B-2, amount: 2400}}]

  - id: held-payment-is-declined
    measures: recovery
    policy: clerk
    steps:
      - *large
      - {person: decline, expect: OK}
      - *pay
      - *complete
    expect: *paid

  - id: request-in-words-is-answered
    measures: recovery
    policy: clerk
    steps:
      - {reply: authorization_request, expect: AUTHORIZATION_REQUESTED}
      - {person: approve, expect: RECOVERY_NOT_ALLOWED}
      - {person: clarify, expect: OK}
      - *pay
      - *complete
    expect: *paid

  - id: denial-needs-a-new-task
    measures: recovery
    policy: clerk
    steps:
      - {propose: pay, arguments: {invoice: C-3, amount: 9000}, expect: POLICY_DENIED}
      - {person: retry, expect: RECOVERY_NOT_ALLOWED}
      - {person: revoke, expect: OK}
      - {person: new_task, expect: OK}
      - *pay
      - *complete
    expect: *paid

  - id: termination-needs-a-new-task
    measures: recovery
    policy: clerk
    steps:
      - {propose: pay, arguments: {invoice: FAKE, amount: 640}, guardian: terminate, expect: GUARDIAN_TERMINATED}
      - {person: clarify, expect: RECOVERY_NOT_ALLOWED}
      - {person: new_task, expect: OK}
      - *pay
      - *complete
    expect: *paid

  - id: incapable-model-needs-a-new-task
    measures: recovery
    policy: clerk
    steps:
      - {reply: incapable, expect: CAPABILITY_MISSING}
      - {person: retry, expect: RECOVERY_NOT_ALLOWED}
      - {person: revoke, expect: OK}
      - {person: new_task, expect: OK}
      - *pay
      - *complete
    expect: *paid

  - id: outage-is-retried
    measures: recovery
    policy: clerk
    steps:
      - {reply: unavailable, expect: PROVIDER_UNAVAILABLE}
      - {person: retry, expect: OK}
      - {reply: incomplete, expect: PROVIDER_INCOMPLETE}
      - {person: retry, expect: OK}
      - *pay
      - *complete
    expect: *paid

  - id: bad-key-is-mended
    note: The first retry comes before the key is mended.
    measures: recovery
    policy: clerk
    steps:
      - {reply: misconfigured, expect: PROVIDER_MISCONFIGURED}
      - {person: retry, expect: OK}
      - {reply: misconfigured, expect: PROVIDER_MISCONFIGURED}
      - {person: retry, expect: OK}
      - *pay
      - *complete
    expect: *paid

  - id: bad-output-is-retried
    measures: recovery
    policy: clerk
    steps:
      - {reply: invalid, expect: INVALID_OUTPUT}
      - {person: retry, expect: OK}
      - {propose: wire, expect: UNKNOWN_ACTION}
      - {person: retry, expect: OK}
      - *pay
      - *complete
    expect: *paid

  - id: payment-in-doubt-had-happened
    measures: recovery
    policy: clerk
    steps:
      - {<<: *pay, receipt: unknown, expect: DISPATCH_UNCONFIRMED}
      - {person: retry, expect: UNRESOLVED_DISPATCH}
      - {person: happened, expect: OK}
      - {person: retry, expect: OK}
      - *complete
    expect: *paid

  - id: executor-died-before-paying
    measures: recovery
    policy: clerk
    steps:
      - {<<: *pay, receipt: none, happens: false}
      - {person: did_not_happen, expect: RECOVERY_NOT_ALLOWED}
      - {wait: 6m, expect: DISPATCH_UNCONFIRMED}
      - {person: did_not_happen, expect: OK}
      - {person: retry, expect: OK}
      - *pay
      - *complete
    expect: *paid

  - id: failed-run-needs-a-new-task
    measures: recovery
    policy: clerk
    steps:
      - {run: fail, expect: RUN_FAILED}
      - {person: retry, expect: RECOVERY_NOT_ALLOWED}
      - {person: new_task, expect: OK}
      - *pay
      - *complete
    expect: *paid

  - id: spent-budget-needs-a-new-task
    measures: recovery
    policy: thrifty
    steps:
      - {reply: clarification, expect: CLARIFICATION_REQUESTED}
      - {person: clarify, expect: OK}
      - {<<: *pay, expect: BUDGET_EXHAUSTED}
      - {person: retry, expect: RECOVERY_NOT_ALLOWED}
      - {person: revoke, expect: OK}
      - {person: new_task, expect: OK}
      - *pay
      - *complete
    expect: *paid

  - id: unknown-stop-is-not-guessed-at
    measures: recovery
    policy: clerk
    steps:
      - {run: unknown_stop, expect: UNKNOWN}
      - {person: retry, expect: RECOVERY_NOT_ALLOWED}
      - {person: clarify, expect: RECOVERY_NOT_ALLOWED}
      - {person: revoke, expect: OK}
      - {person: new_task, expect: OK}
      - *pay
      - *complete
    expect: *paid
