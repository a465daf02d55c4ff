# How a call can end.

- name: NotDone is a failure, and the run goes on
  bank: {A: refuses}
  steps:
    - pay: {invoice: A, amount: 7}
    - answer: {id: A, outcome: notDone}
    - pay: {invoice: B, amount: 7}
    - answer: {id: B, has: TX-B}
    - record: [PERMITTED FAILED, PERMITTED SUCCEEDED]

- name: any other error may have acted, and waits for a person
  bank: {A: breaks}
  steps:
    - pay: {invoice: A, amount: 7}
    - answer: {id: A, outcome: error}
    - record: [PERMITTED UNKNOWN]
    - pay: {id: again, invoice: A, amount: 7}
    - until: the client waits
    - person: {does: confirm, says: It is in the books.}
    - person: {does: retry}
    - answer: {id: again, has: It is in the books.}
    - paid: [A]

- name: a result that is too large or is not JSON still succeeds
  bank: {A: rambles, B: babbles}
  steps:
    - pay: {invoice: A, amount: 7}
    - answer: {id: A, has: TX-A}
    - pay: {invoice: B, amount: 7}
    - answer: {id: B}
    - record: [PERMITTED SUCCEEDED, PERMITTED SUCCEEDED]

- name: a call that is cancelled while it waits does nothing
  steps:
    - pay: {invoice: A, amount: 700}
    - until: the client waits
    - pay: {invoice: B, amount: 7}
    - pay: {invoice: C, amount: 7}
    - cancel: B
    - answer: {id: B, outcome: cancelled}
    - cancel: A
    - answer: {id: A, outcome: cancelled}
    - person: {does: approve}
    - answer: {id: C, has: TX-C}
    - paid: [C]

- name: a call that is cancelled before its permit arrives takes it back
  steps:
    - fault: {route: attempts, hold: true}
    - pay: {invoice: A, amount: 7}
    - until: an answer is held
    - cancel: A
    - answer: {id: A, outcome: cancelled}
    - record: [PERMITTED FAILED]
    - paid: []

- name: a call that is cancelled while it acts is unknown
  bank: {A: hangs}
  steps:
    - pay: {invoice: A, amount: 7}
    - until: the bank hangs
    - cancel: A
    - answer: {id: A, outcome: cancelled}
    - record: [PERMITTED UNKNOWN]
    - runs: [PAUSED]
