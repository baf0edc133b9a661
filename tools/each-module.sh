#!/usr/bin/env bash
# Runs a command in every Go module that holds code, and fails if any run does.
set -uo pipefail
cd "$(dirname "$0")/.." || exit

status=0
for module in go.mod examples/*/go.mod; do
  (cd "$(dirname "$module")" && "$@") || status=1
done
exit $status
