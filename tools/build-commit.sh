#!/usr/bin/env bash
# Unpacks a commit into a folder, and builds its bin/docket there.
set -euo pipefail
usage="usage: $0 COMMIT FOLDER"
commit=${1:?$usage} folder=${2:?$usage}

mkdir -p "$folder"
git archive "$commit" | tar -x -C "$folder"
go build -C "$folder" -buildvcs=false -o bin/docket ./server/cmd/docket
