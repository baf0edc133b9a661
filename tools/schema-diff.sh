#!/usr/bin/env bash
# Fails if schema.graphqls would break a client of an earlier version: the one at the revision
# given, or else the last committed one that differs. To remove a field, deprecate it in one
# commit and drop it in a later one.
set -euo pipefail

schema=schema.graphqls
base=${1:-}
if [ -z "$base" ]; then
  # In a clean checkout the newest commit holds this very text, so step past it.
  skip=$(git diff --quiet HEAD -- "$schema" && echo 1 || echo 0)
  base=$(git log -1 --skip="$skip" --format=%h -- "$schema")
fi
if [ -z "$base" ]; then
  echo "The history holds no earlier $schema to compare with."
  exit 0
fi

echo "Comparing $schema with $base"
npx graphql-inspector diff "git:$base:$schema" "$schema" --rule suppressRemovalOfDeprecatedField
