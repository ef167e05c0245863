#!/usr/bin/env bash
# Finds the commit to compare with, fetches it if the checkout lacks it, and sets the output "since".
# action.yml says what the variables hold.
set -euo pipefail

fail() {
	echo "::error title=valuesls::$1"
	exit 2
}

# resolve NAME prints the commit that a name stands for, as in `valuesls check --since`.
resolve() {
	if [[ $1 == *...* ]]; then
		local left=${1%%...*} right=${1#*...}
		git merge-base --end-of-options "${left:-HEAD}" "${right:-HEAD}" 2>/dev/null
	else
		git rev-parse --quiet --verify --end-of-options "$1^{commit}"
	fi
}

# fetch DEPTH_FLAG ARGUMENT... leaves out the flag in a whole clone, which must stay whole.
fetch() {
	[ "$(git rev-parse --is-shallow-repository)" = true ] || shift
	git fetch --quiet --no-recurse-submodules origin "$@" >&2
}

# obtain NAME is like resolve, but first fetches what is missing. One commit is cheaper than the history.
obtain() {
	resolve "$1" && return
	if [[ $1 =~ ^[0-9a-f]{40}$ ]]; then
		fetch --depth=1 --no-tags "$1" && resolve "$1"
	else
		fetch --unshallow --tags '+refs/heads/*:refs/remotes/origin/*' "$(git rev-parse HEAD)" && resolve "$1"
	fi
}

# GitHub checks out a merge of the pull request. Its first parent is the base as it is now, whereas the event's may be older.
pull_request_base() {
	local parents
	parents=$(git cat-file commit HEAD | sed -n '1,/^$/s/^parent //p' | xargs)
	if [ "${parents#* }" = "$PULL_HEAD" ] && [ "$parents" != "$PULL_HEAD" ]; then
		obtain "${parents%% *}"
	else
		obtain "$PULL_BASE..."
	fi
}

# A new branch has zeros for the commit before, and a forced push may have dropped that commit.
push_base() {
	[[ $PUSH_BEFORE =~ [^0] ]] && obtain "$PUSH_BEFORE" && return
	[ "$GITHUB_REF" != "refs/heads/$DEFAULT_BRANCH" ] && obtain "origin/$DEFAULT_BRANCH..."
}

git rev-parse --quiet --verify HEAD >/dev/null || fail "There is no Git checkout here. Run actions/checkout first."
advice="Give actions/checkout 'fetch-depth: 0'."
since=
if [ -n "$SINCE" ]; then
	since=$(obtain "$SINCE") || fail "The input 'since' names no commit that can be fetched. Write a branch as origin/NAME. $advice"
elif [ -n "$PULL_BASE" ]; then
	since=$(pull_request_base) || fail "The base of the pull request cannot be fetched. $advice"
elif [ -n "$GROUP_BASE" ]; then
	since=$(obtain "$GROUP_BASE") || fail "The base of the merge group cannot be fetched. $advice"
elif [ -n "$PUSH_BEFORE" ]; then
	since=$(push_base) || since=
fi

if [ -z "$since" ]; then
	echo "There is no earlier revision to compare with, so everything is checked."
elif [ "$(git config --bool remote.origin.promisor)" = true ]; then
	git diff --stat "$since" -- >/dev/null # A partial clone downloads the earlier files for this.
fi
echo "since=$since" >>"$GITHUB_OUTPUT"
