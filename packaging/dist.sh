#!/bin/sh
# Builds an archive for each platform into dist/, and their checksums. "make dist" runs it.
# Usage: packaging/dist.sh VERSION OS/ARCH...
set -eu
cd "$(dirname "$0")/.."

fail() {
	echo "dist: $1" >&2
	exit 2
}

version=${1-}
case $version in
'' | *[!0-9A-Za-z.+_-]*) fail "give a version of letters, digits and .+_- as in: make dist VERSION=v1.2.3" ;;
esac
shift
[ $# -gt 0 ] || fail 'give at least one platform, as in: make dist PLATFORMS=linux/amd64'

# A build takes minutes, so what can be refused is refused first.
known=$(go tool dist list)
for platform; do
	echo "$known" | grep -qxF -e "$platform" || fail "$platform is not among the platforms of \"go tool dist list\""
	[ "${platform%/*}" != windows ] || command -v zip >/dev/null || fail 'the Windows archives need the zip program'
done

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
rm -rf dist
mkdir dist
dist=$PWD/dist
umask 022
# Neither the builder's account nor macOS's file attributes belong in an archive.
owner=
if tar --version | grep -q GNU; then owner='--owner=0 --group=0'; fi
export COPYFILE_DISABLE=1

for platform; do
	os=${platform%/*} arch=${platform#*/}
	name=andon_${version}_${os}_$arch
	echo "Building $name"
	mkdir "$stage/$name"
	CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -ldflags "-s -w -X main.stampedVersion=$version" -o "$stage/$name/" ./cmd/andon
	cp -R LICENSE NOTICE README.md CHANGELOG.md docs packaging/THIRD_PARTY_NOTICES.txt internal/spec/definition/generated/factory.schema.json "$stage/$name/"
	if [ "$os" = windows ]; then
		(cd "$stage" && zip -qrX "$dist/$name.zip" "$name")
	else
		# shellcheck disable=SC2086
		tar $owner -C "$stage" -czf "$dist/$name.tar.gz" "$name"
	fi
done

cd dist
if command -v sha256sum >/dev/null; then sha256sum andon_*; else shasum -a 256 andon_*; fi >SHA256SUMS
cat SHA256SUMS
