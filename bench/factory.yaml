format: 1
name: bench
workflows:
  line:
    intakes: [work]
    stations:
      work: {queue: work, produces: [text], lease: 10m, next: done}
policies:
  records:
    actions:
      store:
        effect: write
        arguments:
          type: object
          required: [number, text]
          properties:
            number: {type: integer}
            text: {type: string}
    rules:
      - deny: action == "store" && arguments.number < 0
      - ask: action == "store" && size(arguments.text) > 100000
      - allow: action == "store"
    budget: {steps: 100000000}
    totals:
      stored: {sum: "1", max: 100000000, per: 24h}
