# Each scenario has a copy of this factory. No action has a `once` key, so nothing but the client's
# own care stands between the bank and a second payment.
format: 1
name: shop
workflows:
  accounts:
    intakes: [settle]
    stations:
      settle: {queue: clerks, policy: till, lease: 30s, next: done}
policies:
  till:
    permitLifetime: 60s
    abandonAfter: 1h
    actions:
      pay: {effect: transaction}
    rules:
      - {deny: arguments.amount > 1000, reason: That is too much.}
      - ask: arguments.amount > 100
      - allow: "true"
  lenient:
    onDeny: reject
    actions:
      pay: {effect: transaction}
    rules:
      - {deny: arguments.amount > 1000, reason: That is too much.}
      - allow: "true"
