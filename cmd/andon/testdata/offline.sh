#!/bin/sh
# Runs a test binary where real coding agents can reach nothing but loopback, and find none of your keys.
exec unshare --map-root-user --net env -i PATH="$PATH" TEST_CODING_AGENTS=1 sh -c 'ip link set lo up && exec "$@"' sh "$@"
