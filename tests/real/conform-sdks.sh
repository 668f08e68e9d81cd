#!/usr/bin/env bash
# Holds src/rules/conform/sdks/measured.rs to a hello-world on each SDK, in its oldest and its newest measured release,
# and plants faults that must still fail: conform-sdks.sh BINARY
set -euo pipefail

binary=$(realpath "$1")
# shellcheck source=tests/real/support/common.sh
. "$(dirname "$0")/support/common.sh"
hello=$here/conform/hello
if [ -z "${ISOLATED-}" ]; then
  command -v ip >/dev/null || need_programs iproute2
  need_programs jq npm
  need_node "$cache/node22"
  need_packages "$cache/conform" @modelcontextprotocol/{sdk@1.32.3,server@2.6.0,node@2.1.2} zod@4.6.7
  need_packages "$cache/conform-oldest" @modelcontextprotocol/{sdk@1.17.5,server@2.0.0,node@2.0.0} zod@4.6.7
  for release in mcp-1.23.3 mcp-1.30.0 mcp-2.0.0 mcp-2.4.1 fastmcp-3.4.18 fastmcp-4.2.12; do
    need_python_package "$cache/hello/$release" "${release/-/==}"
  done
  need_python_package "$cache/hello/mcp-2.4.1" mcp-server-time==2026.10.19
  need_python_package "$cache/hello/grafana" mcp-grafana==2.1.1
  cargo build --quiet --locked --manifest-path "$hello/rmcp/Cargo.toml" --target-dir "$cache/hello/rmcp"
  # The servers get a network with nothing else on it, so any port is free.
  ISOLATED=1 exec unshare --map-root-user --net sh -c 'ip link set lo up && exec bash "$@"' sh "$0" "$binary"
fi

work=$(mktemp -d)
server=
port=20000
trap '[ -z "$server" ] || kill "$server"; rm -rf "$work"' EXIT
export HOME=$work FASTMCP_CHECK_FOR_UPDATES=off

# conform ARGUMENT...: leaves the report in a file, and the exit status in `status`.
conform() {
  status=0
  "$binary" conform --format json "$@" >"$work/report" </dev/null || status=$?
}

# conform_over TRANSPORT COMMAND...: for HTTP, the command takes a port as its last argument.
conform_over() {
  if [ "$1" = stdio ]; then
    conform -- "${@:2}"
    return
  fi
  port=$((port + 1))
  "${@:2}" $port >/dev/null 2>&1 </dev/null &
  server=$!
  for _ in $(seq 600); do
    if (: <>"/dev/tcp/127.0.0.1/$port") 2>/dev/null; then break; fi
    sleep 0.1
  done
  conform --yes "http://127.0.0.1:$port/mcp"
  kill "$server"
  wait "$server" 2>/dev/null || true
  server=
}

# codes CONDITION: the checks that are unmet or untested in some revision, and whose result meets the jq condition.
codes() {
  jq -r "[.servers[0].conformance.results[]? | select((.outcome | IN(\"failed\", \"warned\", \"untested\")) and ($1))
    | .code | ltrimstr(\"spec-\")] | unique | join(\" \")" "$work/report"
}

# No SDK asks for a credential by itself, and none of these servers does.
own_faults() { codes '.sdk == null and .code != "spec-authenticated"'; }

# untouched PACKAGE RELEASE TRANSPORT 'CHECK...' COMMAND...: it passes, and misses just these checks, all by its SDK.
untouched() {
  local name="$1 $2 over $3"
  conform_over "$3" "${@:5}"
  expect "$name: exit status" 0 "$status"
  expect "$name: the SDK's faults" "$(xargs -n 1 <<<"$4" | LC_ALL=C sort | xargs)" "$(codes .sdk)"
  expect "$name: other faults" '' "$(own_faults)"
  # shellcheck disable=SC2016
  confirm "$name: it is recognised, and this release is an end of the measured ones" \
    jq -e --arg package "$1" --arg release "$2" \
    '.servers[0].conformance.sdks[0] | .package == $package and (.measured | index($release))' "$work/report"
}

# planted NAME TRANSPORT 'STATUS CHECK...' COMMAND...: these checks are unmet through no fault of the SDK's.
planted() {
  conform_over "$2" "${@:4}"
  expect "$1 over $2" "$3" "$status $(own_faults)"
}

cp "$hello"/*.mjs "$here/conform/planted.mjs" "$cache/conform"
cp "$hello"/*.mjs "$cache/conform-oldest"

package=@modelcontextprotocol/sdk
untouched $package 1.17.5 stdio 'batch cursor-invalid resource-missing' node "$cache/conform-oldest/typescript1.mjs"
command=(node "$cache/conform/typescript1.mjs")
untouched $package 1.32.3 stdio 'batch cursor-invalid resource-missing schema-dialect tool-unknown' "${command[@]}"
untouched $package 1.32.3 http 'cursor-invalid origin resource-missing schema-dialect sse-priming tool-unknown' "${command[@]}"

package=@modelcontextprotocol/server
for release in 2.0.0:conform-oldest 2.6.0:conform; do
  command=(node "$cache/${release#*:}/typescript2.mjs")
  untouched $package "${release%:*}" stdio 'batch cursor-invalid resource-missing' "${command[@]}"
  untouched $package "${release%:*}" http 'cursor-invalid resource-missing sse-priming' "${command[@]}"
done

# on_python PACKAGE RELEASE SCRIPT 'CHECK...' [CHECK]: the last is missed on stdio alone, as sse-priming is over HTTP.
on_python() {
  local command=("$cache/hello/$1-$2/bin/python" "$hello/$3")
  untouched "$1" "$2" stdio "$4 ${5-}" "${command[@]}"
  untouched "$1" "$2" http "$4 sse-priming" "${command[@]}"
}
common='batch cursor-invalid tool-unknown'
on_python mcp 1.23.3 python1.py "$common prompt-errors resource-missing unknown-method" log-capability
on_python mcp 1.30.0 python1.py "$common prompt-errors resource-missing unknown-method" log-capability
on_python mcp 2.0.0 python2.py "$common prompt-errors resource-missing"
on_python mcp 2.4.1 python2.py "$common resource-missing"
on_python fastmcp 3.4.18 fast.py "$common prompt-errors unknown-method"
on_python fastmcp 4.2.12 fast.py "$common resource-missing"

untouched rmcp 3.17.1 stdio 'batch server-info' "$cache/hello/rmcp/debug/hello-rmcp"
untouched rmcp 3.17.1 http 'batch origin server-info' "$cache/hello/rmcp/debug/hello-rmcp"

# Grafana's server stands in for a hello-world on the Go SDK 1.8.0, so that no Go toolchain is needed.
grafana=(env GRAFANA_URL=http://127.0.0.1:9 DO_NOT_TRACK=1 "$cache/hello/grafana/bin/mcp-grafana" --usage-stats=disabled)
grafana_on_port() { exec "${grafana[@]}" -t streamable-http --address "127.0.0.1:$1"; }
package=github.com/modelcontextprotocol/go-sdk
common='capability-declared log-level resource-missing'
untouched $package 1.8.0 stdio "$common" "${grafana[@]}"
untouched $package 1.8.0 http "$common header-decoding stream-unbuffered unknown-method" grafana_on_port

# This one answers for unknown tools itself, ahead of the SDK's validation.
conform_over stdio "$cache/hello/mcp-2.4.1/bin/mcp-server-time"
expect "mcp-server-time" '0 batch cursor-invalid resource-missing' "$status $(codes .sdk)"

typescript=(node "$cache/conform/planted.mjs")
planted "a catch-all handler" stdio '1 capability-declared completion-errors result-shape unknown-method' \
  "${typescript[@]}" catchAll
planted "no guard against DNS rebinding" http '1 origin' "${typescript[@]}" unguarded
planted "CORS for any page" http '1 origin' "${typescript[@]}" cors
# These break a SHOULD. The SDK misses the first two as well, in another way.
planted "a handler that ignores the URI" stdio '0 resource-missing' "${typescript[@]}" anyResource
planted "a handler that ignores the tool's name" stdio '0 tool-unknown' "${typescript[@]}" anyTool
planted "a capability with no handler" stdio '0 completion-errors' "${typescript[@]}" unserved
expect "the SDK's own handler of log levels" 'batch log-level' "$(codes .sdk)"

python=("$cache/hello/mcp-2.4.1/bin/python" "$here/conform/planted.py")
planted "a name with a space, and a URI with no scheme" http '1 resource-uri tool-name' "${python[@]}" names
planted "the guard against DNS rebinding switched off" http '1 origin' "${python[@]}" unguarded

finish
