#!/usr/bin/env bash
# The real mcp-remote, supergateway and mcp-proxy, against servers on loopback: bridges.sh BINARY
set -euo pipefail
# shellcheck source=tests/real/support/common.sh
. "$(dirname "$0")/support/common.sh"
binary=$(realpath "$1")
need_programs jq
need_node "$cache/node"
need_packages "$cache/bridges" mcp-remote@0.18.3 supergateway@4.0.0
need_python_package "$cache/bridges/python" mcp-proxy==0.13.0

work=$(mktemp -d)
node "$here/bridges/server.mjs" >"$work/origin" &
server=$!
trap 'kill $server; rm -rf "$work"' EXIT
wait_for "$work/origin" http
origin=$(cat "$work/origin")

mkdir "$work/tmp"
printf '#!/bin/sh\ntouch "%s/opened"\n' "$work" >"$work/browser"
chmod +x "$work/browser"
path=$cache/bridges/node_modules/.bin:$cache/bridges/python/bin:$PATH

# through EXPECTED COMMAND...
through() {
  (cd "$cache/bridges" && env -i HOME="$work" TMPDIR="$work/tmp" PATH="$path" BROWSER="$work/browser" \
    KEY='Bearer right-key-4kXw9mTr2vLd' OLD_KEY='Bearer old-key-8hNcq7Zp5sGy' \
    "$binary" check --format json --timeout 15 -- "${@:2}") >"$work/report" || true
  expect "${*:2}" "$1" "$(outcome '.severity == "error" or .severity == "stop"' <"$work/report")" "$work/report"
  expect "keys in the report" 0 "$(grep -c '4kXw9mTr\|8hNcq7Zp' "$work/report")"
}

through connected mcp-remote "$origin/mcp"
through 'failed endpoint-not-found!' mcp-remote "$origin/sse"
through 'failed endpoint-not-found!' npx --offline mcp-remote "$origin/sse" --transport sse-only
through 'failed wrong-transport!' mcp-remote "$origin/mcp" --transport sse-only
through 'failed no-response' mcp-remote "$origin/silent"
through 'stopped login-required' mcp-remote "$origin/login"
through 'stopped login-required' npx --offline mcp-remote "$origin/login" --silent
# shellcheck disable=SC2016
{
  through connected mcp-remote "$origin/keyed" --header 'Authorization:${KEY}'
  through 'failed credential-rejected' mcp-remote "$origin/keyed" --header 'Authorization:${OLD_KEY}'
}
through connected supergateway --streamableHttp "$origin/mcp"
through 'failed endpoint-not-found!' supergateway --sse "$origin/sse"
through 'failed login-required' supergateway --streamableHttp "$origin/login"
through 'failed wrong-transport!' mcp-proxy "$origin/mcp"
through 'failed login-required' mcp-proxy "$origin/keyed" --transport streamablehttp

confirm 'no browser was opened' test ! -e "$work/opened"
expect 'scripts left behind' '' "$(find "$work/tmp" -name 'mcptriage-*')"
finish
