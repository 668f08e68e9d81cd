#!/usr/bin/env bash
# Servers on the official TypeScript and Python SDKs, each with one mistake that needs load or time: load.sh BINARY
set -euo pipefail

binary=$(realpath "$1")
# shellcheck source=tests/real/support/common.sh
. "$(dirname "$0")/support/common.sh"
need_programs jq npm
# The same SDKs as in tools.sh.
need_packages "$cache/tools" @modelcontextprotocol/sdk@1.32.3 zod@4.6.7 zod-to-json-schema@3.25.2
need_python_package "$cache/tools/venv" mcp==2.4.1
cp "$here/load/server.mjs" "$cache/tools/load.mjs"

work=$(mktemp -d)
listening=
trap '[ -z "$listening" ] || kill "$listening"; rm -rf "$work"' EXIT

# judge DESCRIPTION 'VERDICT CODE...' ARGUMENT...: the codes are the errors, and all that load or time brings out.
judge() {
  "$binary" check --format json "${@:3}" </dev/null >"$work/report" || true
  jq '.servers[0].findings' "$work/report" >"$work/findings"
  expect "$1" "$2" "$(outcome '.severity == "error" or (.code | test("memory|idle"))' <"$work/report")" "$work/findings"
}

# on_stdio MISTAKE 'VERDICT CODE...' OPTION...
on_stdio() {
  judge "$1 on stdio, ${*:3}" "${@:2}" -- "${server[@]}" "$1"
}

over_http() {
  rm -f "$work/url"
  "${server[@]}" "$1" --http >"$work/url" 2>"$work/log" &
  listening=$!
  wait_for "$work/url" http
  judge "$1 over HTTP, ${*:3}" "${@:2}" "$(head -n 1 "$work/url")"
  kill "$listening"
  listening=
}

server=(node "$cache/tools/load.mjs")
on_stdio none accepted --echo --repeat 5000 --parallel 16 --hold 1
on_stdio garbage accepted --echo --repeat 5000 --parallel 4
on_stdio leak 'accepted memory-grows' --echo --repeat 3000 --parallel 4
on_stdio sharedVariable accepted --echo --repeat 4
on_stdio sharedVariable 'failed replies-crossed' --echo --parallel 4
on_stdio throwsWhileIdle 'failed crashed-while-idle' --quick --hold 10
on_stdio printsWhileIdle 'failed stdout-noise' --quick --hold 3
over_http none accepted --echo --repeat 1000 --parallel 16 --hold 1
over_http stateless accepted --echo --repeat 1000 --parallel 16
over_http leak 'accepted memory-grows' --echo --repeat 3000 --parallel 4
over_http sharedVariable 'failed replies-crossed' --echo --parallel 4
over_http oneServer accepted --echo --repeat 4
over_http oneServer 'failed server-object-shared' --echo --repeat 40 --parallel 4
over_http replicas 'failed session-lost' --echo --repeat 80 --parallel 8
over_http expires 'failed session-expired' --hold 3
over_http socketTimeout 'connected idle-connection-dropped' --hold 3

server=("$cache/tools/venv/bin/python" "$here/load/server.py")
eras=(--protocol 2025-11-25 --protocol 2026-07-28)
on_stdio none accepted --echo --repeat 1000 --parallel 16 --hold 1 "${eras[@]}"
on_stdio leak 'accepted memory-grows' --echo --quick --repeat 500
on_stdio shared_variable 'failed replies-crossed' --echo --quick --parallel 4
on_stdio blocks 'failed latency-over-limit' --echo --quick --parallel 4 --max-latency 1500
on_stdio closes_database 'failed tool-error' --echo --quick --repeat 3
over_http none accepted --echo --repeat 500 --parallel 16 --hold 1 "${eras[@]}"
over_http shared_variable 'failed replies-crossed' --echo --parallel 4

finish
