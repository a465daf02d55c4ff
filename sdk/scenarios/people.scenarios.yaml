# What the policy and people answer.

- name: an allowed call costs two requests
  steps:
    - pay: {invoice: A, amount: 7}
    - answer: {id: A, has: TX-A}
    - requests: [runs, attempts, receipt]
    - do: complete
    - answer: {id: complete}
    - runs: [COMPLETED]

- name: parallel calls go through one approval
  steps:
    - pay: {invoice: A, amount: 700}
    - until: the client waits
    - pay: {invoice: B, amount: 7}
    - pay: {invoice: C, amount: 7}
    - paid: []
    - person: {does: approve}
    - answer: {id: A, has: TX-A}
    - answer: {id: B, has: TX-B}
    - answer: {id: C, has: TX-C}
    - paid: [A, B, C]
    - record: [STOPPED, PERMITTED SUCCEEDED, PERMITTED SUCCEEDED, PERMITTED SUCCEEDED]

- name: calls act side by side, and a receipt outlives its credential
  bank: {A: hangs}
  steps:
    - pay: {invoice: A, amount: 7}
    - until: the bank hangs
    - pay: {invoice: B, amount: 7}
    - answer: {id: B, has: TX-B}
    - happens: the credential is replaced
    - happens: the bank answers
    - answer: {id: A, has: TX-A}
    - record: [PERMITTED SUCCEEDED, PERMITTED SUCCEEDED]

- name: a decline is the result of its own call only
  steps:
    - pay: {invoice: A, amount: 700}
    - until: the client waits
    - pay: {invoice: B, amount: 7}
    - person: {does: decline, says: Ask for a discount.}
    - answer: {id: A, has: "owner declined: Ask for a discount."}
    - answer: {id: B, has: TX-B}
    - happens: the credential is replaced
    - pay: {invoice: C, amount: 7}
    - answer: {id: C, has: TX-C}
    - paid: [B, C]

- name: a question gets its answer
  steps:
    - pay: {invoice: A, amount: 7}
    - answer: {id: A}
    - ask: Which account?
    - until: the client waits
    - person: {does: clarify, says: The second.}
    - answer: {id: ask, has: The second.}
    - pay: {invoice: B, amount: 7}
    - answer: {id: B, has: TX-B}

- name: a denial ends every call
  steps:
    - pay: {invoice: A, amount: 7000}
    - answer: {id: A, has: "(POLICY_DENIED): That is too much."}
    - pay: {invoice: B, amount: 7}
    - answer: {id: B, has: No further call can be made.}
    - paid: []

- name: a rejection ends one call
  steps:
    - open: {policy: lenient}
    - pay: {invoice: A, amount: 7000}
    - answer: {id: A, has: Andon did not let this call run. That is too much.}
    - pay: {invoice: B, amount: 7}
    - answer: {id: B, has: TX-B}
    - paid: [B]

- name: a revocation ends a wait
  steps:
    - pay: {invoice: A, amount: 700}
    - until: the client waits
    - person: {does: revoke}
    - answer: {id: A, has: (REVOKED)}
    - paid: []

- name: a draft lists the gated tool
  steps:
    - do: draft
    - answer: {id: draft, has: amount}
    - runs: []
