# Two pretend payments. Send them with `andon order order.yaml`.
factory: payments
goal: Pay this week's invoices
items:
  - key: stamps
    title: Pay for the stamps
    intake: invoices/pay
    input: {invoice: INV-1, to: Post Office, amount: 20}
  - key: printer
    title: Pay the printer
    intake: invoices/pay
    input: {invoice: INV-2, to: Quill Print, amount: 740}   # waits for your approval
    dependsOn: [stamps]
