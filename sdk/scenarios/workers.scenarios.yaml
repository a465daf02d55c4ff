# A worker that claims cards' runs.

- name: a worker completes and fails, with its logs and usage
  steps:
    - open: {as: worker}
    - order: {title: good, job: {log: "Settling.\n", usage: {inputTokens: 9, outputTokens: 2, cost: "0.04"}, artifacts: {settled: true}}}
    - order: {title: bad, job: {log: "Checking.\n", fail: {code: CHECK_FAILED, message: The sums differ.}}}
    - order: {title: broken, job: {throw: It broke.}}
    - do: work
    - runs: ['COMPLETED {"settled":true} 0.04 Settling.', FAILED CHECK_FAILED Checking., FAILED RUNTIME_ERROR]
    - do: drain
    - answer: {id: drain}
    - answer: {id: work}

- name: a worker's lost answers lose no run
  steps:
    - open: {as: worker}
    - fault: {route: claim, lose: answer}
    - fault: {route: complete, lose: answer}
    - order: {title: first, job: {log: "Once.\n"}}
    - order: {title: second, job: {}}
    - do: work
    - runs: [COMPLETED Once., COMPLETED]
    - do: drain
    - answer: {id: drain}
    - answer: {id: work}

- name: a worker's calls wait for a person
  steps:
    - open: {as: worker}
    - do: work
    - order: {title: first, job: {call: {action: pay, arguments: {invoice: A, amount: 700}}}}
    - until: the client waits
    - person: {does: approve}
    - runs: [COMPLETED]
    - order: {title: second, job: {call: {action: pay, arguments: {invoice: B, amount: 700}}}}
    - until: the client waits
    - person: {does: decline, says: Not this one.}
    - runs: [COMPLETED, COMPLETED]
    - paid: [A]
    - do: drain
    - answer: {id: drain}
    - answer: {id: work}

- name: a draining worker keeps its lease, finishes and claims no more
  steps:
    - open: {as: worker}
    - order: {title: slow, job: {hold: true}}
    - order: {title: next, job: {}}
    - do: work
    - until: the bank hangs
    - do: drain
    - answer: {id: drain}
    - advance: 20s
    - until: the next heartbeat
    - advance: 20s
    - happens: the bank answers
    - answer: {id: work}
    - runs: [COMPLETED, QUEUED]

- name: a worker that loses its lease cancels its handler
  steps:
    - open: {as: worker}
    - order: {title: slow, job: {hold: true}}
    - do: work
    - until: the bank hangs
    - advance: 31s
    - until: the bank is left
    - do: drain
    - answer: {id: drain}
    - answer: {id: work}
    - runs: [FAILED WORKER_LOST]
