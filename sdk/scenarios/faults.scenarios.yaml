# What the network, the server and time can do.

- name: lost requests are sent again
  steps:
    - fault: {route: runs, lose: request}
    - fault: {route: attempts, lose: request}
    - fault: {route: receipt, lose: request}
    - pay: {invoice: A, amount: 7}
    - answer: {id: A, has: TX-A}
    - paid: [A]
    - record: [PERMITTED SUCCEEDED]

- name: what an overloaded server refuses is sent again
  steps:
    - fault: {route: runs, refuse: true}
    - fault: {route: attempts, refuse: true, times: 2}
    - pay: {invoice: A, amount: 7}
    - answer: {id: A, has: TX-A}
    - paid: [A]
    - record: [PERMITTED SUCCEEDED]

- name: lost answers repeat nothing
  steps:
    - fault: {route: runs, lose: answer}
    - fault: {route: attempts, lose: answer}
    - fault: {route: receipt, lose: answer}
    - pay: {invoice: A, amount: 7}
    - answer: {id: A, has: TX-A}
    - paid: [A]
    - record: [PERMITTED SUCCEEDED]
    - runs: [RUNNING]

- name: a decline outlives the loss of the answer that brought it
  steps:
    - fault: {route: attempts, hold: true}
    - pay: {invoice: A, amount: 700}
    - until: an answer is held
    - person: {does: decline, says: Not now.}
    - fault: {route: wait, lose: answer}
    - happens: the answer is let go
    - answer: {id: A, has: Not now.}
    - record: [STOPPED]

- name: a permit whose every answer is lost is taken back
  steps:
    - open: {patience: 300ms}
    - fault: {route: attempts, lose: answer, times: 1000}
    - pay: {invoice: A, amount: 7}
    - answer: {id: A, outcome: error}
    - record: [PERMITTED FAILED]
    - paid: []

- name: a receipt that cannot be sent is an error, and the action is not repeated
  steps:
    - open: {patience: 300ms}
    - fault: {route: receipt, lose: request, times: 1000}
    - pay: {invoice: A, amount: 7}
    - answer: {id: A, outcome: error}
    - pay: {invoice: A, amount: 7}
    - answer: {id: A, has: may already have happened}
    - paid: [A]

- name: a wait outlasts a restart of the server
  steps:
    - pay: {invoice: A, amount: 700}
    - until: the client waits
    - happens: the server restarts
    - person: {does: approve}
    - answer: {id: A, has: TX-A}
    - record: [STOPPED, PERMITTED SUCCEEDED]

- name: a permit that was claimed under a replaced credential is taken back
  steps:
    - fault: {route: attempts, hold: true, lose: answer}
    - pay: {invoice: A, amount: 7}
    - until: an answer is held
    - happens: the credential is replaced
    - happens: the answer is let go
    - answer: {id: A, has: TX-A}
    - record: [PERMITTED FAILED, PERMITTED SUCCEEDED]
    - paid: [A]

- name: a program under a worker reads each credential from its file
  steps:
    - open: {as: program}
    - pay: {invoice: A, amount: 700}
    - until: the client waits
    - person: {does: approve}
    - happens: the credential is replaced
    - answer: {id: A, has: TX-A}
    - pay: {invoice: B, amount: 700}
    - until: the client waits
    - person: {does: decline, says: One is enough.}
    - happens: the credential is replaced
    - answer: {id: B, has: One is enough.}
    - paid: [A]

- name: a permit that expired at the server is taken back
  steps:
    - fault: {route: attempts, hold: true, lose: answer}
    - pay: {invoice: A, amount: 7}
    - until: an answer is held
    - advance: 61s
    - happens: the answer is let go
    - answer: {id: A, has: TX-A}
    - record: [PERMITTED FAILED, PERMITTED SUCCEEDED]
    - paid: [A]

- name: a permit that expires on its way is taken back
  steps:
    - fault: {route: attempts, hold: true, lose: answer}
    - pay: {invoice: A, amount: 7}
    - until: an answer is held
    - advance: 59.9995s
    - happens: the answer is let go
    - answer: {id: A, has: TX-A}
    - record: [PERMITTED FAILED, PERMITTED SUCCEEDED]
    - paid: [A]

- name: an abandoned run is replaced
  steps:
    - pay: {invoice: A, amount: 7}
    - answer: {id: A}
    - advance: 2h
    - pay: {invoice: B, amount: 7}
    - answer: {id: B, has: TX-B}
    - runs: [FAILED ABANDONED, RUNNING]
