# The demo's factory. Its short deadlines are there to keep the story short.
# It names no model, so its agents use the server's: rules, which goes by `prefer`, or --model.
format: 1
name: demo

agents:
  lead:
    instructions: Keep the ledgers moving.
  checker:
    instructions: Read the failed check and say what to fix.
    prefer: [RETRY, ESCALATE]
  chief:
    instructions: Find another way to finish the work, or ask a person.
    prefer: [REROUTE, REPLAN, ESCALATE]
  planner:
    instructions: Cover what is unmet with as few new items as you can.

supervisor: {agent: chief, limitPerPiece: 3, limitPerOrder: 10}
planner: {agent: planner, autonomy: act}
scan: {every: 1s}

workflows:
  ledgers:
    supervisor: {agent: lead, limitPerPiece: 1}
    specialists: {checks: checker}
    intakes: [total]
    stations:
      total:
        queue: clerk
        produces: [total, unread]
        checks: {every-row-read: artifacts.unread == 0}
        next: done
        routes: [repair/clean]
  repair:
    intakes: [clean]
    stations:
      clean:
        queue: clerk
        produces: [total, unread]
        checks: {every-row-read: artifacts.unread == 0}
        next: done
  report:
    intakes: [write]
    stations:
      write: {queue: clerk, produces: [report], next: release}
      release:
        call: {intakes: [signoff/editor], within: 2s}
        next: done
  signoff:
    intakes: [editor]
    stations:
      editor:
        wait: {signal: approved, within: 1h}
        next: done
  archive:
    intakes: [pack]
    stations:
      pack: {queue: archivist, lease: 3s, produces: [archive], next: done}
  letters:
    intakes: [send]
    stations:
      send: {queue: clerk, retries: 2, next: done}
  payments:
    intakes: [pay]
    stations:
      pay: {queue: clerk, policy: payments, produces: [payment], next: done}

policies:
  payments:
    actions:
      pay:
        effect: transaction
        once: arguments.invoice
        arguments:
          type: object
          properties: {invoice: {type: string}, to: {type: string}, amount: {type: integer}}
          required: [invoice, to, amount]
          additionalProperties: false
    rules:
      - ask: arguments.amount > 500
        reason: A payment over 500 needs approval.
      - allow: action == "pay"
