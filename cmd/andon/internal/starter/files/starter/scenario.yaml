# What if every draft comes out too short? See with `andon simulate factory.yaml scenario.yaml`.
items:
  - {key: hello, intake: notes/draft}

results:                        # how the runs at a station end, in turn; the rest succeed
  notes/draft:
    - lost                      # the first worker dies
    - {artifacts: {words: 1}, takes: 5m, times: always}

expect:
  decisions:
    - workflow lead retry
    - workflow lead retry
    - workflow limit_reached
    - factory chief escalate
    - person pending
  inbox: [decision]
