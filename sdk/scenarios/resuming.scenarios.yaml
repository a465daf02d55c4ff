# Going on in another process, which replays the calls of the first.

- name: an agent exits while an approval waits, and another goes on by the run's ID
  steps:
    - open: {wait: false}
    - pay: {invoice: A, amount: 7}
    - answer: {id: A, has: TX-A}
    - pay: {invoice: B, amount: 700}
    - answer: {id: B, outcome: paused}
    - pay: {invoice: C, amount: 7}
    - answer: {id: C, outcome: paused}
    - person: {does: approve}
    - open: {as: resumer}
    - pay: {invoice: A, amount: 7}
    - pay: {invoice: B, amount: 700}
    - pay: {invoice: C, amount: 7}
    - answer: {id: A, has: already been done}
    - answer: {id: B, has: TX-B}
    - answer: {id: C, has: TX-C}
    - paid: [A, B, C]
    - do: complete
    - answer: {id: complete}
    - runs: [COMPLETED]

- name: an agent that does not wait lets its acting calls finish before it exits
  bank: {A: hangs}
  steps:
    - open: {wait: false}
    - pay: {invoice: A, amount: 7}
    - until: the bank hangs
    - pay: {invoice: B, amount: 700}
    - until: the client waits
    - happens: the bank answers
    - answer: {id: B, outcome: paused}
    - happens: the process is killed
    - record: [PERMITTED SUCCEEDED, STOPPED]

- name: a decline reaches the call that it was for, in the next process
  steps:
    - open: {key: ticket-1, wait: false}
    - pay: {invoice: B, amount: 700}
    - answer: {id: B, outcome: paused}
    - open: {key: ticket-1}
    - pay: {invoice: A, amount: 7}
    - until: the client waits
    - person: {does: decline, says: Not this one.}
    - answer: {id: A, has: TX-A}
    - pay: {invoice: B, amount: 700}
    - answer: {id: B, has: "owner declined: Not this one."}
    - paid: [A]
    - runs: [RUNNING]

- name: a process that is killed after paying never pays again
  bank: {B: hangs}
  steps:
    - open: {key: ticket-1}
    - pay: {invoice: A, amount: 7}
    - answer: {id: A, has: TX-A}
    - pay: {invoice: B, amount: 7}
    - until: the bank hangs
    - happens: the process is killed
    - open: {key: ticket-1}
    - pay: {invoice: A, amount: 7}
    - pay: {invoice: B, amount: 7}
    - answer: {id: A, has: TX-A}
    - answer: {id: B, has: may already have happened}
    - do: complete
    - answer: {id: complete, outcome: error, code: UNRESOLVED_DISPATCH}
    - person: {does: confirm, says: It is in the books.}
    - pay: {invoice: B, amount: 7}
    - answer: {id: B, has: already been done}
    - do: complete
    - answer: {id: complete}
    - paid: [A, B]

- name: the key of a run that has ended starts nothing
  steps:
    - open: {key: ticket-1}
    - pay: {invoice: A, amount: 7}
    - answer: {id: A}
    - do: complete
    - answer: {id: complete}
    - open: {key: ticket-1}
    - pay: {invoice: A, amount: 7}
    - answer: {id: A, outcome: error, code: RUN_NOT_ACTIVE}
    - paid: [A]
