#!/bin/sh
# Puts valuesls in the Helm plugin's bin folder. Helm runs this on install and update.
set -eu

installed=$(command -v valuesls || true)
cd "$(dirname "$0")/.."
mkdir -p bin

if command -v go >/dev/null; then
	echo "Building valuesls; the first time takes a few minutes."
	rm -f bin/valuesls # it may be a link to the user's own copy
	go build -tags kustomize_disable_go_plugin_support -ldflags='-s -w -funcalign=16' -o bin/ ./cmd/valuesls && exit
fi
if [ -z "$installed" ]; then
	echo "The plugin needs Go to build valuesls, or a valuesls on PATH. Install one, then run: helm plugin update valuesls" >&2
	exit 1
fi
echo "Using $installed."
ln -sf "$installed" bin/valuesls
