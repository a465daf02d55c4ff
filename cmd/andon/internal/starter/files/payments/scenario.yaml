# What if the bank is down? See with `andon simulate factory.yaml scenario.yaml`.
# To try the policy's rules instead, use `andon policy replay factory.yaml`.
items:
  - {key: stamps, intake: invoices/pay}

results:                        # how the runs at a station end, in turn; the rest succeed
  invoices/pay:
    - {fail: RUNTIME_ERROR, message: The bank did not answer.}

person:                         # what someone does about the inbox
  - {choose: retry, after: 30m}

expect:
  decisions:
    - workflow agent_missing    # the workflow has no supervisor, so no agent retries a payment
    - factory chief escalate
    - person retry
  order: completed
