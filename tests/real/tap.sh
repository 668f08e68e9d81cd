#!/usr/bin/env bash
# The official TypeScript and Python clients through `tap`, on each transport and in each era: tap.sh BINARY
set -euo pipefail

binary=$(realpath "$1")
here=$(dirname "$(realpath "$0")")
cache=$(realpath -m "$here/../../target/real")
# shellcheck source=tests/real/support/install.sh
. "$here/support/install.sh"
need_programs jq
need_node "$cache/node22"
need_packages "$cache/tap/node" @modelcontextprotocol/client@2.6.0 @modelcontextprotocol/sdk@1.32.3
cp "$here/tap/client.mjs" "$cache/tap/node/"
python=$cache/tap/python/bin/python
if ! "$python" -c 'import mcp' 2>/dev/null; then
  python3 -c 'import ensurepip' 2>/dev/null || need_programs python3-venv
  python3 -m venv "$cache/tap/python"
  "$python" -m pip install --quiet --disable-pip-version-check mcp==2.4.1
fi

work=$(mktemp -d)
servers=()
trap 'kill "${servers[@]}" 2>/dev/null; rm -rf "$work"' EXIT
export NO_PROXY=127.0.0.1 no_proxy=127.0.0.1
passed=0 failed=0
LEGACY=2025-11-25 MODERN=2026-07-28

# Starts a server or a tap that prints its address, and sets `origin` and `pid`.
listen() {
  local log
  log=$(mktemp -p "$work")
  "$@" >"$log" 2>&1 &
  pid=$!
  servers+=("$pid")
  for _ in $(seq 600); do
    origin=$(grep -m1 -oE 'http://127\.0\.0\.1:[0-9]+' "$log") && return
    sleep 0.05
  done
  cat "$log" >&2
  return 1
}

# expect 'VERDICT VERSION-OR-CAUSE' CLIENT MODE (URL | COMMAND...)
expect() {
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
    passed=$((passed + 1))
  else
    failed=$((failed + 1))
    echo "$label: wanted '$wanted', got '$got', and the client printed '$echoed'"
    tail -n 5 "$work/log"
    "$binary" analyze "$file" || true
  fi
}

# Every client, against a server that speaks both eras.
every_client() {
  expect "accepted $LEGACY" typescript v1 "$@"
  expect "accepted $LEGACY" typescript legacy "$@"
  expect "accepted $MODERN" typescript auto "$@"
  expect "accepted $LEGACY" python legacy "$@"
  expect "accepted $MODERN" python auto "$@"
  expect "accepted $MODERN" python $MODERN "$@"
}

every_client "$python" "$here/tap/server.py"
listen "$python" "$here/tap/server.py" streamable-http 0
every_client "$origin/mcp"
listen "$python" "$here/tap/server.py" sse 0
expect "accepted $LEGACY" typescript v1-sse "$origin/sse"

# Clients that fall back, and clients that cannot.
listen "$binary" serve --http 0 --era legacy
legacy_url=$origin/mcp
listen "$binary" serve --http 0 --era modern
modern_url=$origin/mcp
for client in typescript python; do
  expect "accepted $LEGACY" $client auto "$binary" serve --era legacy
  expect "accepted $LEGACY" $client auto "$legacy_url"
  expect "failed era-mismatch" $client legacy "$binary" serve --era modern
  expect "failed era-mismatch" $client legacy "$modern_url"
done
expect "failed era-mismatch" typescript pinned "$binary" serve --era legacy
expect "failed era-mismatch" typescript pinned "$legacy_url"
expect "failed client-wrong-transport" typescript v1-sse "$legacy_url"

echo "$passed passed, $failed failed"
[ "$failed" -eq 0 ]
