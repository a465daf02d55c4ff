# A factory whose worker may pay only with a permit from Andon's gate.
# Before you apply a change to the policy, try it with `andon policy replay factory.yaml`.
format: 1
name: payments
# model: openai/NAME            # left out, it is the server's --model, or else fixed rules

agents:
  chief:
    instructions: A failed payment is a person's to judge. Pause the order if several fail alike.

supervisor: {agent: chief}      # asked about a failed run; after that, the work waits in `andon inbox`

policies:
  payments:
    receiptWithin: 5m           # a payment with no receipt by then waits in `andon inbox`
    actions:
      pay:
        effect: transaction
        once: arguments.invoice # no invoice is paid twice, whoever retries
        arguments:
          type: object
          properties:
            invoice: {type: string}
            to: {type: string}
            amount: {type: number, exclusiveMinimum: 0}
          required: [invoice, to, amount]
          additionalProperties: false
    rules:                      # deny beats ask, and ask beats allow
      - deny: action == "pay" && arguments.amount > 1000
        reason: Payments over 1000 are not delegated.
      - ask: action == "pay" && arguments.amount > 100
        reason: A payment over 100 needs approval.
      - allow: action == "pay"

workflows:
  invoices:
    intakes: [pay]
    stations:
      pay:
        queue: payer            # served by `andon worker --queue payer`
        policy: payments
        produces: [payment]
        next: done
