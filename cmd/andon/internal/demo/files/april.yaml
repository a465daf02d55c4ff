# What is left for the user: one ledger is missing, the other exists twice, and the rent needs approval.
factory: demo
goal: Close the books for April
autonomy: suggest
items:
  - {key: east, title: Total April's East ledger, intake: ledgers/total, input: {ledger: april-east}}
  - {key: west, title: Total April's West ledger, intake: ledgers/total, input: {ledger: april-west}}
  - {key: rent, title: Pay April's rent, intake: payments/pay, input: {invoice: INV-301, to: Harbour Lettings, amount: 900}}
