# The mail service's quota is spent when these are ordered.
factory: demo
goal: Remind March's debtors
items:
  - {key: alder, title: Remind Alder Foods, intake: letters/send}
  - {key: birch, title: Remind Birch Tools, intake: letters/send}
  - {key: cedar, title: Remind Cedar Books, intake: letters/send}
  - {key: elm, title: Remind Elm Cycles, intake: letters/send}
  - {key: hazel, title: Remind Hazel Paints, intake: letters/send}
  - {key: larch, title: Remind Larch Linen, intake: letters/send}
