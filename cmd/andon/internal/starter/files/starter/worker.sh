#!/bin/sh
# A worker's program. `andon worker` starts it once for each run. Put your own agent here.
#
#   standard input   one line of JSON: run, card, rootCard, goal, artifacts, memory, guidance, lastFailure
#   $ANDON_RESULT    a file for the result, as JSON: artifacts, or a failure's code and message
#   exit status      0 completes the run; anything else fails it
set -eu

input=$(cat)

# Prints the first string of this name, still JSON-escaped. Use jq for anything more.
field() {
  printf '%s\n' "${input#*\""$1"\":\"}" | sed -E 's/^(([^"\\]|\\.)*)".*/\1/'
}

station=$(field station)
case $station in
  notes/draft)
    mkdir -p drafts
    file=drafts/$ANDON_RUN_ID.txt
    field task >"$file"
    printf '{"artifacts": {"file": "%s", "words": %d}}\n' "$file" $(($(wc -w <"$file"))) >"$ANDON_RESULT"
    echo "drafted $file"
    ;;
  notes/publish)
    input=${input##*\"artifacts\":} # read on from the earlier stations' artifacts
    cat "$(field file)" >>published.txt
    echo "added it to published.txt"
    ;;
  *)
    echo "worker.sh has no work for station $station" >&2
    exit 1
    ;;
esac
