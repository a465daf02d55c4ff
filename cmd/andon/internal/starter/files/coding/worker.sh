#!/bin/sh
# A worker's program. `andon worker --worktree` starts it once for each run, in the item's worktree.
# It stands in for a coding agent: it asks `andon hook` before each command, as Claude Code would.
# Put your own agent in `implement`, your tests in `check` and a reviewer in `review`.
set -eu

input=$(cat)

# Prints the first string of this name, still JSON-escaped. Use jq for anything more.
field() {
  printf '%s\n' "${input#*\""$1"\":\"}" | sed -E 's/^(([^"\\]|\\.)*)".*/\1/'
}

# Sends the hook event $1 for the command $2, which must need no JSON escapes.
hook() {
  printf '{"hook_event_name":"%s","session_id":"%s","tool_name":"Bash","tool_input":{"command":"%s"}}' \
    "$1" "$ANDON_RUN_ID" "$2" | andon hook claude
}

# Runs a command if the gate lets it, and then sends its receipt.
gated() {
  answer=$(hook PreToolUse "$1")
  case $answer in
    *'"permissionDecision":"allow"'*) ;;
    *) printf '%s\n' "$answer" >&2; exit 1 ;;
  esac
  status=0
  sh -c "$1" || status=$?
  hook PostToolUse "$1"
  return $status
}

implement() {
  # With Claude Code, once `andon hook install claude` is committed to the repository:
  #   printf '%s\n' "$input" | claude -p "Do this card's task, heed its guidance, and commit."
  export GIT_AUTHOR_NAME=Stand-in GIT_COMMITTER_NAME=Stand-in EMAIL=stand-in@example.com
  field task >>CHANGES.txt
  gated "git add CHANGES.txt && git commit -q -m 'Note the change'"
}

check() { gated 'test -s CHANGES.txt'; }

review() { gated 'git show --stat --oneline HEAD'; }

artifact() { printf '{"artifacts": {"%s": "%s"}}\n' "$1" "$2" >"$ANDON_RESULT"; }

station=$(field station)
case $station in
  build/implement | rescue/rework)
    implement
    artifact branch "$(git branch --show-current)"
    ;;
  build/test) if check; then artifact tests pass; else artifact tests fail; fi ;;
  build/review) if review; then artifact review approved; else artifact review rejected; fi ;;
  *)
    echo "worker.sh has no work for station $station" >&2
    exit 1
    ;;
esac
