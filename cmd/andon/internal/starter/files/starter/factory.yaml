# A factory: where work goes, and who is asked when it gets stuck.
# After a change, run `andon simulate factory.yaml scenario.yaml`, and then `andon apply factory.yaml`.
format: 1
name: starter
# model: openai/NAME            # left out, it is the server's --model, or else fixed rules

agents:
  lead:
    instructions: Retry when your guidance would change the result. Otherwise pass it up.
  chief:
    instructions: Find another way to finish the work, or ask a person.

supervisor: {agent: chief}      # asked second; after that, the work waits in `andon inbox`

workflows:
  notes:
    supervisor: {agent: lead, limitPerPiece: 2}   # asked first, twice at most
    intakes: [draft]            # where an order's items may start
    stations:
      draft:
        queue: writer           # served by `andon worker --queue writer`
        produces: [file, words]
        checks:
          # To see work climb the ladder, ask for 100 words and order again.
          long-enough: artifacts.words >= 3
        retries: 1              # after a crash or a lost worker, before anyone is asked
        next: publish
      publish:
        queue: writer
        requires: [file]
        next: done
