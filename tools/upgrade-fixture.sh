#!/usr/bin/env bash
# Has the first release live through server/upgrade/testdata/story.txt, and saves beside it that release's backup,
# its export of WEB and its responses to reads.graphql. It needs curl and jq.
# shellcheck disable=SC2016 # The variables in single quotes are those of jq and GraphQL.
set -euo pipefail
shopt -s inherit_errexit
cd "$(dirname "$0")/.."

release=7cf5a41
data=server/upgrade/testdata
space=0b9f5c0e-4c52-4f7b-9a55-0d6a1c1f7e10 second_space=7d1c2f3a-88e4-4b6f-a1d0-5c9e3b7a2f41
work=$(mktemp -d)
trap 'kill "${server:-}" 2>/dev/null && wait; rm -rf "$work"' EXIT
unset "${!DOCKET_@}"
export DOCKET_DATA_DIR=$work/data

tools/build-commit.sh $release "$work/release"
docket=$work/release/bin/docket
"$docket" serve --listen 127.0.0.1:0 --tracker-poll 200ms --log-level warn >"$work/announced" &
server=$!
until api=$(grep -om1 'http://[^ ]*/graphql' "$work/announced"); do kill -0 $server && sleep 0.1 || exit; done

declare -A tokens
for caller in 'ana@acme Ana Silva' 'ben@acme Ben Okafor' 'gus@globex Gus Lind'; do
  who=${caller%% *}
  tokens[$who]=$("$docket" token --subject "${who%@*}" --tenant "${who#*@}" --name "${caller#* }" --space '*=admin' --workspace '*=admin')
done

# Sends a request as $who, and prints its data.
send() {
  curl -sS "$api" -H "Authorization: Bearer ${tokens[$who]}" "$@" | jq -c 'if .errors then error(.errors | tojson) else .data end'
}

ask() { # DOCUMENT [OPERATION VARIABLES]
  jq -n --arg query "$1" --arg name "${2:-}" --argjson variables "${3:-null}" '{$query, operationName: $name, $variables}' |
    send -H 'Content-Type: application/json' --data-binary @-
}

# Prints a text with an id in place of each <name>.
with_ids() {
  ask '{ users { nodes { id subject } } issues { nodes { attachments { id name: fileName } links { linkId issue { key } } } }
    spaces { statuses { id name } workflows { id name } issueTypes { id name } labels { id name } linkTypes { id name }
      customFields { id name options { id name } } projects { nodes { sprints { id name } boards { columns { id name } } } } } }' |
    jq -r --arg text "$1" --arg space $space '
      ([{$space}, (.. | objects | if .name then {(.name): .id} elif .subject then {"@\(.subject)": .id}
        elif .linkId then {"link to \(.issue.key)": .linkId} else empty end)] | add) as $ids
      | $text | gsub("<(?<name>[^>]+)>"; $ids[.name] // error("nothing is named \(.name)") | tojson)'
}

attach() { # ISSUE FILE
  send -F 'operations={"query": "mutation ($file: Upload!) { createAttachment(input: {issueId: \"'"$1"'\", file: $file}) { __typename } }", "variables": {"file": null}}' \
    -F 'map={"0": ["variables.file"]}' -F "0=@$data/$2"
}

await() { # EVENTS
  for _ in {1..100}; do
    [ "$(ask '{ workspace(id: "ops") { trackerEvents { nodes { id } } } }' | jq '.workspace.trackerEvents.nodes | length')" -lt "$1" ] || return 0
    sleep 0.2
  done
  return 1
}

while read -r who verb input <&3; do
  echo "$who $verb ${input:0:80}" >&2
  read -r first second <<<"$input"
  case $verb in
  attach | await) "$verb" "$first" "$second" ;;
  import) "$docket" import --tenant "${who#*@}" --space $second_space --project "$first" "$data/$second" ;;
  *)
    input=$(with_ids "$input")
    ask "mutation { $verb(input: $input) { __typename } }"
    ;;
  esac
  [ -n "${first_change:-}" ] || first_change=$(ask '{ project(id: "WEB") { changeCursor } }' | jq '{cursor: .project.changeCursor}')
done 3< <(grep -v -e '^#' -e '^$' $data/story.txt) >/dev/null

save() { # OPERATION [VARIABLES]
  local variables=${2:-'{}'}
  [[ $variables != *'<'* ]] || variables=$(with_ids "$variables")
  ask "$(<$data/reads.graphql)" "$1" "$variables" |
    jq -c --arg caller "$who" --arg operation "$1" --argjson variables "$variables" '{$caller, $operation, $variables, data: .}' | tee -a "$work/responses"
}

# Saves a list from its start, and from the cursor of its second item, or of its first where there are just two.
save_pages() {
  local resumed
  resumed=$(save "$@" | jq -c '[.data | .. | objects | .cursor // empty] as $all
    | .variables + {cursor: ($all[:-1][:2] | last // error("the list is too short"))}')
  save "$1" "$resumed"
}

{
  who=gus@globex
  for operation in Catalogs Lookups Workspaces; do save $operation; done
  save Project '{"key": "WEB"}'

  who=ana@acme
  for operation in Catalogs Lookups Workspaces; do save $operation; done
  for key in WEB OPS OLD; do save Project '{"key": "'$key'"}'; done
  for filter in '"text": "größe"' '"label": {"in": [<mobile>]}' '"assignee": {"in": [<@ben>]}' '"statusCategory": ["DONE"]' \
    '"customField": {"fieldId": <Customer>, "text": {"contains": "MÜLLER"}}' '"customField": {"fieldId": <Customer>, "text": {"eq": "Müller & Söhne"}}' \
    '"customField": {"fieldId": <Budget>, "number": {"lt": 0}}' '"customField": {"fieldId": <Platforms>, "option": {"in": [<iOS>]}}'; do
    save Filtered '{"filter": {'"$filter"'}}'
  done
  for order in RANK NUMBER TITLE PRIORITY DUE_DATE CREATED_AT UPDATED_AT; do save_pages Issues '{"order": {"field": "'$order'"}}'; done
  for field in Customer Budget Launch Severity Platforms Reviewer; do
    save_pages Issues '{"order": {"field": "CUSTOM_FIELD", "direction": "DESC", "customFieldId": <'$field'>}}'
  done
  for operation in IssuesBefore Search Users Comments History Items Events; do save_pages $operation; done
  save_pages Changes "$first_change"
} >/dev/null

kill $server && wait $server
mv "$work/responses" $data/responses.jsonl
"$docket" export --tenant acme --project WEB $data/export.csv
"$docket" backup $data/backup.dump
chmod 644 $data/export.csv $data/backup.dump
