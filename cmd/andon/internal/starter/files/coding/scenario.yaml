# What if the tests fail, and then the reviewer keeps refusing? See with `andon simulate factory.yaml scenario.yaml`.
items:
  - {key: login, intake: build/implement}

results:                        # how the runs at a station end, in turn; the rest succeed
  build/test:
    - {fail: CHECK_FAILED, message: "The tests failed: TestLogin", takes: 5m}
    - {artifacts: {tests: pass}, takes: 5m, times: always}
  build/review:
    - {fail: EVALUATION_FAILED, message: "The reviewer refused the change: it logs the password.", takes: 2m, times: always}

until: 50m
expect:
  decisions:
    - workflow rework handoff build/implement
    - workflow rework handoff build/implement
    - workflow rework handoff build/implement
    - workflow limit_reached
    - factory chief escalate
    - person
