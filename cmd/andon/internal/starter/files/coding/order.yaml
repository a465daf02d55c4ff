# Three small changes, each on its own branch. Send them with `andon order order.yaml`.
factory: coding
goal: Tidy the command line
items:
  - key: version
    title: Add a --version flag
    intake: build/implement
  - key: errors
    title: Print errors on standard error
    intake: build/implement
  - key: help
    title: Give each command an example in its help
    intake: build/implement
