format: 1
name: shop
policies:
  refunds:
    onDeny: reject
    actions:
      refund:
        effect: transaction
        once: arguments.order
        arguments:
          type: object
          required: [order, amount]
          additionalProperties: false
          properties: {order: {type: string}, amount: {type: integer, minimum: 1}}
    rules:
      - deny: arguments.amount > 1000
        reason: Refunds over 1000 are not delegated.
      - ask: arguments.amount > 100
        reason: A refund over 100 needs approval.
      - allow: action == "refund"
