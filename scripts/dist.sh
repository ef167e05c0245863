#!/bin/sh
# Builds static binaries into dist/bin/<os>_<arch>/, then archives and checksums into dist/.
#
#   PLATFORMS  what to build, such as "linux/amd64 darwin/arm64" (default: all six)
#   VERSION    the version to stamp (default: from git describe)
set -eu
cd "$(dirname "$0")/.."

platforms=${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64}
version=${VERSION:-$(git describe --tags --always --dirty 2>/dev/null || echo devel)}
dist=$PWD/dist
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$dist"
rm -rf "${dist:?}/bin" # make vsix packages all that it finds there
rm -f "$dist"/valuesls_*.tar.gz "$dist"/valuesls_*.zip "$dist/checksums.txt"

for platform in $(echo "$platforms" | tr , ' '); do
	os=${platform%[/_]*} arch=${platform#*[/_]}
	program=valuesls
	[ "$os" != windows ] || program=valuesls.exe
	name=valuesls_${version#v}_${os}_$arch
	echo "Building $name"
	GOOS=$os GOARCH=$arch CGO_ENABLED=0 go build -tags kustomize_disable_go_plugin_support -trimpath -ldflags="-s -w -funcalign=16 -X main.release=$version" \
		-o "$dist/bin/${os}_$arch/$program" ./cmd/valuesls

	mkdir "$stage/$name"
	cp "$dist/bin/${os}_$arch/$program" LICENSE README.md "$stage/$name"
	if [ "$os" = windows ]; then
		(cd "$stage/$name" && zip -q "$dist/$name.zip" "$program" LICENSE README.md)
	else
		tar -czf "$dist/$name.tar.gz" -C "$stage/$name" "$program" LICENSE README.md
	fi
done

cd "$dist"
if command -v sha256sum >/dev/null; then
	sha256sum valuesls_* >checksums.txt
else
	shasum -a 256 valuesls_* >checksums.txt
fi
cat checksums.txt
