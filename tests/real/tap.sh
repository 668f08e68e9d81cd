#!/usr/bin/env bash
# The official TypeScript and Python clients through `tap`, on each transport and in each era: tap.sh BINARY
set -euo pipefail

binary=$(realpath "$1")
# shellcheck source=tests/real/support/common.sh
. "$(dirname "$0")/support/common.sh"
need_programs jq
need_node "$cache/node22"
need_packages "$cache/tap/node" @modelcontextprotocol/client@2.6.0 @modelcontextprotocol/sdk@1.32.3
cp "$here/tap/client.mjs" "$cache/tap/node/"
python=$cache/tap/python/bin/python
need_python_package "$cache/tap/python" mcp==2.4.1

work=$(mktemp -d)
servers=()
trap 'kill "${servers[@]}" 2>/dev/null; rm -rf "$work"' EXIT
export NO_PROXY=127.0.0.1 no_proxy=127.0.0.1
LEGACY=2025-11-25 MODERN=2026-07-28

# Starts a server or a tap that prints its address, and sets `origin` and `pid`.
listen() {
  local log
  log=$(mktemp -p "$work")
  "$@" >"$log" 2>&1 &
  pid=$!
  servers+=("$pid")
  wait_for "$log" 'http://127\.0\.0\.1:[0-9]'
  origin=$(grep -m1 -oE 'http://127\.0\.0\.1:[0-9]+' "$log")
}

# expect_recording 'VERDICT VERSION-OR-CAUSE' CLIENT MODE (URL | COMMAND...)
expect_recording() {
  local wanted=$1 mode=$3 client=(node "$cache/tap/node/client.mjs") file=$work/$((passed + failed)).jsonl echoed got
  [ "$2" = python ] && client=("$python" "$here/tap/client.py")
  local label="${*:2}"
  shift 3
  if [[ $1 = http://* ]]; then
    listen "$binary" tap --record "$file" --listen 0 "$1"
    echoed=$(timeout 60 "${client[@]}" "$mode" "$origin/${1#http://*/}" 2>"$work/log") || true
    kill "$pid"
    wait "$pid" || true
  else
    echoed=$(timeout 60 "${client[@]}" "$mode" "$binary" tap --record "$file" -- "$@" 2>"$work/log") || true
  fi
  "$binary" analyze --format json "$file" >"$work/report" || true
  # A warning is a failure here too: these clients do nothing wrong.
  got=$(jq -r '.servers[] | [.verdict, .root_cause // .protocol.version,
    (.findings[] | select(.severity == "warning" and .code != "deprecated-sse") | .code)] | join(" ")' "$work/report")
  if [[ $got = "$wanted" && ($wanted = failed* || $echoed = MCP_OK_2026) ]]; then
    pass
  else
    fail "$label: wanted '$wanted', got '$got', and the client printed '$echoed'"
    tail -n 5 "$work/log"
    "$binary" analyze "$file" || true
  fi
}

# Every client, against a server that speaks both eras.
every_client() {
  expect_recording "accepted $LEGACY" typescript v1 "$@"
  expect_recording "accepted $LEGACY" typescript legacy "$@"
  expect_recording "accepted $MODERN" typescript auto "$@"
  expect_recording "accepted $LEGACY" python legacy "$@"
  expect_recording "accepted $MODERN" python auto "$@"
  expect_recording "accepted $MODERN" python $MODERN "$@"
}

every_client "$python" "$here/tap/server.py"
listen "$python" "$here/tap/server.py" streamable-http 0
every_client "$origin/mcp"
listen "$python" "$here/tap/server.py" sse 0
expect_recording "accepted $LEGACY" typescript v1-sse "$origin/sse"

# Clients that fall back, and clients that cannot.
listen "$binary" serve --http 0 --era legacy
legacy_url=$origin/mcp
listen "$binary" serve --http 0 --era modern
modern_url=$origin/mcp
for client in typescript python; do
  expect_recording "accepted $LEGACY" $client auto "$binary" serve --era legacy
  expect_recording "accepted $LEGACY" $client auto "$legacy_url"
  expect_recording "failed era-mismatch" $client legacy "$binary" serve --era modern
  expect_recording "failed era-mismatch" $client legacy "$modern_url"
done
expect_recording "failed era-mismatch" typescript pinned "$binary" serve --era legacy
expect_recording "failed era-mismatch" typescript pinned "$legacy_url"
expect_recording "failed client-wrong-transport" typescript v1-sse "$legacy_url"

finish
