#!/bin/sh
# A worker's program that pays through Andon's gate: propose, claim, act, send the receipt.
# `andon worker` starts it once for each run. The payment is pretend: a line in payments.txt.
set -eu

command -v curl >/dev/null || { echo "worker.sh needs curl" >&2; exit 1; }

# The card's input, a flat JSON object, is the payment. Use jq for anything more.
input=$(cat)
payment=$(printf '%s\n' "${input#*\"input\":}" | sed -E 's/^(\{([^"{}]|"([^"\\]|\\.)*")*\}).*/\1/')
action="\"action\":\"pay\",\"arguments\":$payment"

credential=$(cat "$ANDON_RUN_TOKEN_FILE")

# Posts $2 to the path $1. The credential goes through a pipe, so that `ps` does not show it.
post() {
  printf 'Authorization: Bearer %s\n' "$credential" |
    curl -sS -H @- -H 'Content-Type: application/json' --data-raw "$2" "$ANDON_SERVER/$1"
}

fail() {
  printf '%s\n' "$1" >&2
  exit 1
}

finish() {
  printf '{"artifacts": {"payment": "%s"}}\n' "$1" >"$ANDON_RESULT"
  exit 0
}

# Waits until the paused run goes on, which gives it a new credential. Ends if the person declined.
await_person() {
  echo "waiting for a person; see andon inbox"
  while [ "$(cat "$ANDON_RUN_TOKEN_FILE")" = "$credential" ]; do sleep 1; done
  credential=$(cat "$ANDON_RUN_TOKEN_FILE")
  told=$(post graphql "{\"query\": \"{ run(id: \\\"$ANDON_RUN_ID\\\") { messages { kind } } }\"}")
  case $told in
    *'"DECLINE"}]'*) finish declined ;;
  esac
}

# After a pause it proposes the payment again: the gate knows whether that is safe.
while :; do
  # 1. Propose.
  answer=$(post api/v1/agent/attempts "{\"proposal\": {$action, \"rationale\": \"The invoice is due.\"}}")
  case $answer in
    *'"verdict":"PERMITTED"'*) ;;
    *'"verdict":"STOPPED"'*) await_person; continue ;;
    *'"verdict":"REJECTED"'*) finish 'claimed before' ;; # this policy rejects only a second go at an invoice
    *) fail "no permit: $answer" ;;
  esac
  permit=${answer#*\"permit\":\{\"id\":\"}
  permit=api/v1/agent/permits/${permit%%\"*}

  # 2. Claim the permit. From here on, Andon assumes that the payment may have happened.
  answer=$(post "$permit/claim" "{$action}")
  case $answer in
    *'"claimed":true'*) ;;
    *) fail "the claim was refused: $answer" ;;
  esac

  # 3. Act. Put your bank's call here, and say FAILED only if the money cannot have moved.
  status=UNKNOWN
  if printf '%s\n' "$payment" >>payments.txt; then status=SUCCEEDED; fi

  # 4. Send the receipt. UNKNOWN pauses the run until a person has found out what happened.
  answer=$(post "$permit/receipt" "{\"status\": \"$status\"}")
  case $status$answer in
    *'"outcome":"SUCCEEDED"'*) finish paid ;;
    UNKNOWN*'"unresolved":true'*) await_person ;;
    *) fail "the payment is not confirmed: $answer" ;;
  esac
done
