#!/usr/bin/env bash
# Checks that a release binary, and a `go install` of the last commit, each serve a board and GraphiQL with no checkout.
set -euo pipefail

module=$(go list -m)
commit=$(git rev-parse HEAD)
platform=$(go env GOOS)-$(go env GOARCH)
work=$(mktemp -d)
server=
trap '[ -z "$server" ] || { kill "$server"; wait "$server"; }; rm -rf "$work"' EXIT

git clone --quiet . "$work/checkout"
make -C "$work/checkout" dist PLATFORMS="$platform" VERSION=v0.0.0-check
mv "$work/checkout/dist/docket-$platform" "$work/released"
cd "$work"

# Git reads the module's address as the local clone, and may use no network.
GIT_ALLOW_PROTOCOL=file GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="url.file://$work/checkout.insteadOf" GIT_CONFIG_VALUE_0="https://$module" \
  GOPRIVATE=$module GOBIN=$work CGO_ENABLED=0 go install -trimpath "$module/server/cmd/docket@$commit"
rm -rf checkout

[ "$(./released --version)" = v0.0.0-check ]
unset DOCKET_DATABASE_URL
for binary in released docket; do
  "./$binary" serve --demo --listen 127.0.0.1:0 --data-dir "$binary.data" --log-level warn >"$binary.out" &
  server=$!
  until address=$(grep -Eo 'http://[^ ]+#token=[^ ]+' "$binary.out"); do
    kill -0 $server
    sleep 0.2
  done
  base=${address%%/#*}

  curl -fsS "$base/" | grep -i graphiql >/dev/null
  curl -fsS --compressed "$base/graphiql/main.js" >/dev/null
  curl -fsS "$base/graphql" -H "Authorization: Bearer ${address#*#token=}" -H 'Content-Type: application/json' \
    -d '{"query": "{ project(id: \"WEB\") { boards { columns { issues { nodes { key } } } } } }"}' | grep '"key":"WEB-' >/dev/null

  kill $server
  wait $server
  server=
  echo "$("./$binary" --version) serves a board and GraphiQL."
done
