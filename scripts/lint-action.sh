#!/bin/sh
# Lints the GitHub action, the manual's workflow that uses it, and the shell scripts. That needs
# programs that a Go installation lacks, so without those this is skipped, except under CI.
set -eu
cd "$(dirname "$0")/.."
for program in actionlint shellcheck; do
	if ! command -v "$program" >/dev/null; then
		echo "action not linted: $program is not on PATH (run make tools)" >&2
		test -z "${CI:-}"
		exit
	fi
done
shellcheck .ci/run scripts/*.sh scripts/action/*.sh

project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT
workflows=$project/.github/workflows
mkdir -p "$project/.git" "$workflows"
cp action.yml "$project"
sed -n '/^# \.github\/workflows\//,/^```/p' docs/ci.md | sed -e '$d' -e 's|OWNER/valuesls@main|./|' >"$workflows/manual.yml"
# actionlint does not look into an action's steps, so they become those of a job.
{
	printf 'on:\n  workflow_call:\n    inputs:\n'
	sed -n '/^inputs:/,/^outputs:/s/^  \([a-z-]*\):$/      \1: {type: string}/p' action.yml
	printf 'jobs:\n action:\n  runs-on: ubuntu-latest\n'
	sed -n '/^  steps:/,$p' action.yml
} >"$workflows/steps.yml"
cd "$project"
actionlint
