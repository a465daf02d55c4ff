# Each item waits for the one before, so that the story tells one thing at a time.
factory: demo
goal: Close the books for March
items:
  - {key: north, title: Total the North ledger, intake: ledgers/total, input: {ledger: march-north}}
  - {key: south, title: Total the South ledger, intake: ledgers/total, input: {ledger: march-south}, dependsOn: [north]}
  - {key: west, title: Total the West ledger, intake: ledgers/total, input: {ledger: march-west}, dependsOn: [south]}
  - {key: report, title: Write the report and have it signed off, intake: report/write, dependsOn: [west]}
  - {key: archive, title: Archive the ledgers, intake: archive/pack, dependsOn: [report]}
