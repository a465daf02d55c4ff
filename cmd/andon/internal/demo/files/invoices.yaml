# The first is over the policy's limit. The bank takes the second, and its answer is lost.
factory: demo
goal: Pay March's suppliers
items:
  - {key: printer, title: Pay the printer, intake: payments/pay, input: {invoice: INV-201, to: Quill Print, amount: 740}}
  - {key: courier, title: Pay the courier, intake: payments/pay, input: {invoice: INV-202, to: Swift Couriers, amount: 85}, dependsOn: [printer]}
