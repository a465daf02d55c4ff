# A bad day at acme. Run it with `andon simulate acme.yaml acme.scenario.yaml`.
items:
  - {key: login, title: Fix the login form, intake: build/implement}
  - {key: search, title: Speed up the search, intake: build/implement}

results:
  build/implement:
    - {item: login, worker: lost}
    - {item: login, artifacts: {tests: pass}, takes: 20m}
    - {item: search, artifacts: {tests: fail}, takes: 15m, times: always}
  build/ci:
    - {takes: 45m}                # its signal comes after the wait's limit of 30m

replies:
  test-doctor:
    - {choose: retry, guidance: The index is missing.}
    - escalate
  lead: [wait]
  chief: [reroute hotfix/triage]

expect:
  order: completed
  within: 2h
  paths:
    login: [build/implement, build/review, build/ci, build/publish, done]
    search: [build/implement, hotfix/triage, done]
  decisions:
    - workflow test-doctor retry
    - workflow test-doctor escalate
    - factory chief reroute hotfix/triage
    - workflow lead wait
  inbox: []
