# A factory for coding agents: implement, test, review, each item on a git branch of its own.
# Before you apply a change to the policy, try it with `andon policy replay factory.yaml`.
format: 1
name: coding
# model: openai/NAME            # left out, it is the server's --model, or else fixed rules

agents:
  lead:
    instructions: Read the failure. Retry when your guidance would change the result. Otherwise pass it up.
  chief:
    instructions: Have the work redone if another approach could succeed. Otherwise ask a person.

supervisor: {agent: chief}      # asked second; after that, the work waits in `andon inbox`

workflows:
  build:
    supervisor: {agent: lead, limitPerPiece: 2}   # asked first, twice at most
    intakes: [implement, test]
    stations:
      implement:
        queue: coder            # served by `andon worker --queue coder`
        policy: coding
        produces: [branch]
        retries: 1              # after a crash or a lost worker, before anyone is asked
        next: test
        routes: [rescue/rework] # where chief can send what lead cannot mend
      test:
        queue: coder
        policy: coding
        requires: [branch]
        produces: [tests]
        checks:
          tests-pass: artifacts.tests == "pass"
        next: review
        routes: [implement]
      review:
        queue: coder
        policy: coding
        produces: [review]
        checks:
          approved: artifacts.review == "approved"
        next: done
        routes: [implement]
  rescue:
    intakes: [rework]
    stations:
      rework:
        queue: coder            # give this a queue of its own to use a stronger agent
        policy: coding
        produces: [branch]
        next: build/test

policies:
  coding:
    actions:
      "*": {effect: write}
    rules:
      - ask: "true"
