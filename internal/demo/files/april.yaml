# What is left for the user: one ledger is missing, and the other exists twice.
factory: demo
goal: Close the books for April
autonomy: suggest
items:
  - {key: east, title: Total April's East ledger, intake: ledgers/total, input: {ledger: april-east}}
  - {key: west, title: Total April's West ledger, intake: ledgers/total, input: {ledger: april-west}}
