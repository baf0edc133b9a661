#!/usr/bin/env bash
# Serves the example portal on the demo, and starts the demo too unless it is already running.
set -euo pipefail
cd "$(dirname "$0")/.."

export DOCKET_URL=http://${DOCKET_LISTEN:-127.0.0.1:8080}
ready() { curl --silent --fail --output /dev/null "$DOCKET_URL/readyz"; }

port=${PORT:-5173}

if ! ready; then
  bin/docket serve --demo --issue-url "http://127.0.0.1:$port/?issue={key}" &
  server=$!
  trap 'kill $server 2>/dev/null; wait' EXIT
  until ready; do
    kill -0 $server 2>/dev/null || exit 1
    sleep 0.2
  done
fi

token=$(bin/docket token --tenant demo --subject demo --name 'Demo User' --space '*=admin' --workspace '*=admin')
printf '\nThe portal, signed in:\n  http://127.0.0.1:%s/?project=WEB#token=%s\n\n' "$port" "$token"
cd examples/portal
node_modules/.bin/vite --host 127.0.0.1 --port "$port" --strictPort --logLevel warn
