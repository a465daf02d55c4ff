# What if the tests keep failing? See with `andon simulate factory.yaml scenario.yaml`.
items:
  - {key: version, intake: build/implement}

results:                        # how the runs at a station end, in turn; the rest succeed
  build/test:
    - {artifacts: {tests: fail}, takes: 10m, times: 3}
    - {artifacts: {tests: pass}, takes: 10m}
  build/review:
    - {artifacts: {review: approved}}

expect:
  decisions:
    - workflow lead retry
    - workflow lead retry
    - workflow limit_reached
    - factory chief reroute rescue/rework
  order: completed
