#!/usr/bin/env bash
# Runs a command, and fails if it added, changed or removed a file that git does not ignore.
# Edits that were there before do not count, so it works on uncommitted work too.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

snapshot() {
  GIT_INDEX_FILE=$scratch/index git add --all
  GIT_INDEX_FILE=$scratch/index git write-tree
}

before=$(snapshot)
"$@"
if ! git --no-pager diff --stat --exit-code "$before" "$(snapshot)"; then
  echo "These files were out of date. They are current now: commit them." >&2
  exit 1
fi
