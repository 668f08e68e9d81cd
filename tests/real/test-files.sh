#!/usr/bin/env bash
# Runs test files against servers on the TypeScript and Python SDKs, sound and with one fault each: test-files.sh BINARY
set -euo pipefail

binary=$(realpath "$1")
# shellcheck source=tests/real/support/common.sh
. "$(dirname "$0")/support/common.sh"
need_programs jq npm
need_packages "$cache/test-files" @modelcontextprotocol/{sdk@1.32.3,server@2.6.0,node@2.1.2} zod@4.6.7
cp "$here"/test-files/*.mjs "$cache/test-files"
python=$cache/test-files/venv/bin/python
need_python_package "$cache/test-files/venv" mcp==2.4.1

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
notes=$here/test-files/notes.test.yaml
tasks=$here/test-files/tasks.test.yaml

# expect_runs DESCRIPTION 'PASSED [CODE@LINE]...' ARGUMENT...: how many runs pass, and the root cause of each other one.
expect_runs() {
  local got
  "$binary" test --output "$work/report.txt" --format json="$work/report.json" "${@:3}" </dev/null || true
  got=$(jq -r '.servers[0].tests.runs | map(.status == "passed" or .status == "warned") as $passed
    | [($passed | map(select(.)) | length),
       (.[] | select(.status != "passed" and .status != "warned") | .findings[0] | "\(.code)@\(.location.line)")] | join(" ")' "$work/report.json")
  expect "$1" "$2" "$got" "$work/report.txt"
}

# in_both CODE FILE TEXT: the same failure in each era, on the line that has TEXT.
in_both() {
  local line
  line=$(grep -n -m1 -F "$3" "$2" | cut -d: -f1)
  echo "0 $1@$((line + ${4:-0})) $1@$((line + ${4:-0}))"
}

for sdk in typescript python; do
  if [ $sdk = python ]; then server=("$python" "$here/test-files/server.py"); else server=(node "$cache/test-files/server.mjs"); fi

  # expect_fault FAULT TEST EXPECTED [OPTION...]
  expect_fault() { expect_runs "$sdk, $1" "$3" "$notes" --only "$2" "${@:4}" -- "${server[@]}" "$1"; }

  expect_runs "$sdk, sound" 20 "$notes" -- "${server[@]}" none
  expect_fault second-call 'its own note' "$(in_both tool-error "$notes" 'Wind the clock' -1)"
  expect_fault resource 'is a resource' "$(in_both expectation-failed "$notes" 'read: note')"
  if [ $sdk = python ]; then cause=expectation-failed; else cause=result-shape; fi
  expect_fault prompt 'its topic' "$(in_both $cause "$notes" 'prompt: summary')"
  expect_fault elicitation consent "$(in_both expectation-failed "$notes" 'call: delete_note')"
  expect_fault cancel cancelled "$(in_both expectation-failed "$notes" '0 running' -1)"
  expect_fault progress progress "$(in_both expectation-failed "$notes" 'call: get_index')"
  expect_fault unlock attic "$(in_both tool-missing "$notes" 'call: list_attic')"
  expect_fault idle pause "$(in_both crashed-while-idle "$notes" 'wait: 1500ms')"

  # Calls that do not overlap hide this fault, and a sound server has no other under load.
  expect_fault overlap 'its own note' 2
  expect_fault none 'its own note' 2 --repeat 40 --parallel 8
  expect_fault none consent 2 --repeat 12 --parallel 4
  "$binary" test "$notes" --only 'its own note' --repeat 200 --parallel 8 --format json -- "${server[@]}" overlap >"$work/report.json" || true
  expect "$sdk, overlap under load" failed "$(jq -r '.servers[0] | select(.load.errors > 0) | .verdict' "$work/report.json")" "$work/report.json"

  port=$("$python" -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
  {
    jq -nc --arg url "http://127.0.0.1:$port/mcp" '{url: $url, start: $ARGS.positional} | "server: \(tojson)"' -r --args "${server[@]}" none "$port"
    cat "$notes"
  } >"$work/http.yaml"
  # Without a session, as the TypeScript SDK serves the legacy era, a server can neither ask the client nor be told to cancel.
  if [ $sdk = python ]; then
    expect_runs "$sdk, started over HTTP" 20 "$work/http.yaml"
  else
    expect_runs "$sdk, started over HTTP" 10 "$work/http.yaml" --protocol 2026-07-28
  fi
  confirm "$sdk, ended after the tests" "$python" -c "import socket; assert socket.socket().connect_ex(('127.0.0.1', $port))"

  "$binary" test --init "$work/$sdk.yaml" -- "${server[@]}" none >/dev/null
  expect "$sdk, --init" 9 "$(grep -c -- '- call: ' "$work/$sdk.yaml")" "$work/$sdk.yaml"
done

for era in legacy modern; do
  server=(node "$cache/test-files/tasks.mjs" "$era")
  expect_runs "$era tasks" 4 "$tasks" -- "${server[@]}" none
  expect_runs "$era task that never ends" '0 call-timeout@6' "$tasks" --only 'its result' -- "${server[@]}" forgotten
done

finish
