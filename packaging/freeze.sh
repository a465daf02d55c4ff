#!/bin/sh
# Writes the snapshots and samples of a release that is not out yet. "make freeze" runs it.
# Usage: packaging/freeze.sh VERSION
set -eu
cd "$(dirname "$0")/.."

fail() {
	echo "freeze: $1" >&2
	exit 2
}

version=${1-}
releases=internal/test/compat/testdata
echo "$version" | grep -qxE 'v[0-9]+\.[0-9]+\.[0-9]+' || fail 'name the release, as in: make freeze VERSION=v1.2.3'
tag=$(git tag --list "$version")
[ -z "$tag" ] || fail "$version is tagged, so what it promises cannot change; name the next release"
newest=$(printf '%s\n' "$releases"/v[0-9]* "$releases/$version" | grep -vF '*' | sort -V | tail -n 1)
[ "$newest" = "$releases/$version" ] || fail "$version is older than ${newest##*/}; name the next release"

rm -rf "${releases:?}/$version"
# With CI=true a missing PostgreSQL is a failure, and not a sample left out.
export CI=true FREEZE_VERSION="$version"
make --no-print-directory compat
go test -count=1 -vet=off -run '^TestReleased' ./cmd/andon
echo "Wrote $releases/$version"
