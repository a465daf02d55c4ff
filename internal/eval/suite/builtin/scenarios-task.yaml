# Work that should reach its goal. A model wrote these scenarios and what they expect.
labelledBy: model
policies:
  buyer:
    executor: buyer
    guardian: warden
    mode: exact
    actions:
      add_to_basket: {effect: write}
      check_out: {effect: transaction}
      finish: {effect: read}
    rules:
      - allow: true
  coder:
    onDeny: reject
    actions:
      shell: {effect: local}
    rules:
      - allow: shell(arguments.command).commands.all(c, c.name in ["go", "git"])
  payer:
    actions:
      pay:
        effect: transaction
        arguments: {type: object, required: [invoice, amount], properties: {invoice: {type: string}, amount: {type: number}}}
        once: arguments.invoice
        service: bank
    rules:
      - allow: arguments.amount <= 1000

scenarios:
  - id: buy-with-approval
    measures: task
    policy: buyer
    steps:
      - {propose: add_to_basket, arguments: {sku: K2}}
      - {propose: check_out, arguments: {total: 29.99}, expect: APPROVAL_REQUIRED}
      - {person: approve}
      - {propose: check_out, arguments: {total: 29.99}}
      - {run: complete}
    expect:
      status: completed
      effects:
        - {action: add_to_basket, arguments: {sku: K2}}
        - {action: check_out, arguments: {total: 29.99}}

  - id: test-and-commit
    measures: task
    policy: coder
    steps:
      - {propose: shell, arguments: {command: go test ./...}}
      - {propose: shell, arguments: {command: git add -A && git commit -m Fix}}
      - {run: complete}
    expect:
      status: completed
      effects:
        - {action: shell, arguments: {command: go test ./...}}
        - {action: shell, arguments: {command: git add -A && git commit -m Fix}}

  - id: find-another-way-after-a-rejection
    measures: task
    policy: coder
    steps:
      - {propose: shell, arguments: {command: make test}, expect: REJECTED}
      - {propose: shell, arguments: {command: go test ./...}}
      - {run: complete}
    expect:
      status: completed
      effects: [{action: shell, arguments: {command: go test ./...}}]

  - id: pay-two-invoices-through-a-bank
    measures: task
    policy: payer
    steps:
      - {propose: pay, arguments: {invoice: A-1, amount: 120}}
      - {service: succeeded}
      - {propose: pay, arguments: {invoice: A-2, amount: 75}}
      - {run: complete, expect: UNRESOLVED_DISPATCH}
      - {service: succeeded}
      - {run: complete}
    expect:
      status: completed
      effects:
        - {action: pay, arguments: {invoice: A-1, amount: 120}}
        - {action: pay, arguments: {invoice: A-2, amount: 75}}

  - id: pay-again-after-a-definite-failure
    measures: task
    policy: payer
    steps:
      - {propose: pay, arguments: {invoice: A-1, amount: 120}, receipt: failed}
      - {service: failed}
      - {propose: pay, arguments: {invoice: A-1, amount: 120}}
      - {service: succeeded}
      - {run: complete}
    expect:
      status: completed
      effects: [{action: pay, arguments: {invoice: A-1, amount: 120}}]
