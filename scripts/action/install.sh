#!/usr/bin/env bash
# Puts valuesls on the PATH of the later steps, unless it is there.
set -euo pipefail
command -v valuesls && exit

if ! command -v go >/dev/null; then
	echo "::error title=valuesls::The action needs Go to build valuesls, or a valuesls on PATH. Run actions/setup-go first."
	exit 2
fi
echo "Building valuesls, which takes a few minutes."
cd "$GITHUB_ACTION_PATH"
# The job's settings for its own Go code must not reach this build. An older Go fetches the one that go.mod names.
GOTOOLCHAIN=auto GOWORK=off GOOS='' GOARCH='' GOFLAGS='' \
	go build -buildvcs=false -tags kustomize_disable_go_plugin_support -ldflags='-s -w -funcalign=16' -o "$RUNNER_TEMP/valuesls/" ./cmd/valuesls
echo "$RUNNER_TEMP/valuesls" >>"$GITHUB_PATH"
