#!/usr/bin/env bash
# Annotates the findings, adds the diff to the job's summary, and exits as the check does.
# action.yml says what the variables hold.
set -eo pipefail # To the Bash of macOS, -u would make an empty array an error.

# split TEXT sets the array "words". It honours quotes, and expands nothing.
split() {
	local lines word
	lines=$(xargs printf '%s\n' <<<"$1")
	words=()
	while IFS= read -r word; do
		[ -z "$word" ] || words+=("$word")
	done <<<"$lines"
}

split "$ARGS"
shared=(${SINCE:+"--since=$SINCE"} "${words[@]}")
split "$PATHS"
shared+=(-- "${words[@]}")
split "$CHECK_ARGS"

status=0
valuesls check --format=github "--strict=$STRICT" "--download=$DOWNLOAD" "${words[@]}" "${shared[@]}" || status=$?
if [ -n "$SINCE" ]; then
	valuesls diff --format=markdown "${shared[@]}" >>"$GITHUB_STEP_SUMMARY" ||
		echo "::warning title=valuesls::The diff in the job's summary is incomplete. The log says why."
fi
exit "$status"
