# A factory whose agent works in a browser. Put in your own model and origins, then:
#
#   andon apply examples/browser.yaml
#   token=$(andon token create clerk --role worker --factory payables)
#   andon agent --token "$token" --factory payables --policy browsing --browser "Pay invoice 1042 at https://billing.example"
format: 1
name: payables
model: PROVIDER/MODEL

agents:
  clerk:
    instructions: Pay an invoice only if its payee and amount are those in the task.

workflows:
  invoices:
    intakes: [pay]
    stations:
      pay: {queue: clerk, policy: browsing, next: done}

policies:
  browsing:
    executor: clerk
    # The browser reaches nothing else. Add those that the site loads its scripts from.
    origins: [https://billing.example]
    # A person approves each transaction.
    mode: exact
    budget: {steps: 60, tokens: 1000000}
    # During a read or a local action the page can send no POST. Where it needs one, make the effect write.
    actions:
      navigate: {effect: read}
      read: {effect: read}
      scroll: {effect: read}
      type: {effect: local}
      select: {effect: local}
      click: {effect: transaction}
      finish: {effect: read}
    rules:
      - allow: true
      # Each click is a transaction, except on these. Add the buttons that you know to be harmless.
      - effect: read
        allow: >-
          action == "click" && arguments.target.role == "link"
          && has(arguments.target.href) && arguments.target.href.matches("^https?://[^#]*$")
      - effect: local
        allow: action == "click" && arguments.target.role in ["checkbox", "radio", "tab", "textbox"]
      # Whatever kind of element has one of these names is a transaction all the same.
      - effect: transaction
        allow: >-
          action == "click"
          && arguments.target.name.matches("(?i)\\b(pay|buy|order|purchase|transfer|send|submit|confirm|delete|remove)\\b")
