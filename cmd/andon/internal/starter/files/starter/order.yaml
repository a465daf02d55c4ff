# A work order: a goal and the items that meet it. Send it with `andon order order.yaml`.
factory: starter
goal: Publish the first two notes
items:
  - key: hello
    title: Say hello to the team
    intake: notes/draft
  - key: next-steps
    title: List what to automate next
    intake: notes/draft
    dependsOn: [hello]          # starts once hello is done
