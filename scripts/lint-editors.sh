#!/bin/sh
# Lints the editor clients. They need programs that a Go installation lacks, so
# without those this is skipped, except under CI.
set -eu
for program in npm nvim lua-language-server; do
	if ! command -v "$program" >/dev/null; then
		echo "editors not linted: $program is not on PATH (run make tools)" >&2
		test -z "${CI:-}"
		exit
	fi
done
make -C editors lint
