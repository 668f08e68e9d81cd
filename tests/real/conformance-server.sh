#!/usr/bin/env bash
# Runs `conform` on servers of the official SDKs, and compares it with the official suite: conformance-server.sh BINARY
set -euo pipefail

binary=$(realpath "$1")
# shellcheck source=tests/real/support/common.sh
. "$(dirname "$0")/support/common.sh"
need_programs jq npm
need_node "$cache/node22"
need_packages "$cache/conformance" @modelcontextprotocol/conformance@0.2.0-alpha.12
need_packages "$cache/conform" @modelcontextprotocol/{sdk@1.32.3,server@2.6.0,node@2.1.2} zod@4.6.7
suite=$cache/conformance/node_modules/.bin/conformance
cp "$here/conform/server.mjs" "$cache/conform"
python=$cache/conform/venv/bin/python
need_python_package "$cache/conform/venv" mcp==2.4.1

work=$(mktemp -d)
server=
trap '[ -z "$server" ] || kill "$server"; rm -rf "$work"' EXIT

# Each of our checks, and a pattern for the ids of the suite's checks of the same requirement.
overlap='{
  "spec-init-result": "^server-initialize$",
  "spec-ping": "^ping$",
  "spec-result-shape": "^tools-list$",
  "spec-tool-name": "^tools-name-format$",
  "spec-tool-order": "^tools-list-deterministic-order$",
  "spec-origin": "^localhost-host-rebinding-rejected$",
  "spec-notification-202": "^server-session-initialized-accepted$",
  "spec-session-chars": "^server-session-id-visible-ascii$",
  "spec-session-ended": "^server-session-terminated-returns-404$",
  "spec-envelope": "error-jsonrpc-id$",
  "spec-discover": "implements-discover$",
  "spec-server-info": "identifies-in-result-meta$",
  "spec-stateless": "client-info-optional$",
  "spec-meta-required": "meta-invalid",
  "spec-version-unsupported": "unsupported-version",
  "spec-unknown-method": "method-not-found-404$",
  "spec-capability-declared": "declares-prompts-in-discover$",
  "spec-capability-served": "capabilities-match-handlers$",
  "spec-listen-ack": "sends-subscription-ack$",
  "spec-listen-filter": "tags-subscription-id$|honors-notification-filter$",
  "spec-cache-hints": "^sep-2549-(tools-list|ttl|cache-scope)",
  "spec-resource-missing": "^sep-2164-(error-code|no-empty-contents)$",
  "spec-header-missing": "^sep-2243-server-reject-",
  "spec-header-mismatch": "^sep-2243-server-reject-|header-mismatch-400$"
}'
legacy=(server-initialize ping tools-list dns-rebinding-protection server-session-lifecycle)
modern=(server-stateless tools-list dns-rebinding-protection caching http-header-validation sep-2164-resource-not-found)

# expect_failures NAME FAILURES ARGUMENT...: FAILURES are the checks that fail or cannot be tested.
expect_failures() {
  "$binary" conform --sdk-faults fail --format json "${@:3}" >"$work/report" </dev/null || true
  expect "$1" "$2" "$(jq -r '[.servers[0].conformance.results[] | select(.outcome | IN("failed", "untested")).code]
    | unique | join(" ")' "$work/report" || echo "no results")"
}

# compare NAME URL REVISION SCENARIO...: the last report and the suite must agree wherever both have a result.
compare() {
  local name=$1 url=$2 revision=$3 scenario code ours theirs compared=0
  rm -rf "$work/suite"
  for scenario in "${@:4}"; do
    "$suite" server --url "$url" --scenario "$scenario" --spec-version "$revision" --output-dir "$work/suite" \
      >/dev/null 2>&1 </dev/null || true
  done
  while read -r code ours theirs; do
    compared=$((compared + 1))
    expect "$name, $code in $revision, against the suite" "$theirs" "$ours"
  done < <(jq -rs --argjson overlap "$overlap" --arg revision "$revision" '
    (.[1:] | add | map(select(.status | IN("SUCCESS", "FAILURE", "WARNING")))) as $theirs
    | .[0].servers[0].conformance.results[]
    | select(.revision == $revision and .outcome != "inapplicable" and $overlap[.code])
    | $overlap[.code] as $ids | [$theirs[] | select(.id | test($ids)).status] as $statuses | select($statuses != [])
    | "\(.code) \(.outcome == "passed") \($statuses | all(. == "SUCCESS"))"' "$work/report" "$work"/suite/*/checks.json)
  [ "$compared" -ge 5 ] || fail "$name: only $compared checks were compared in $revision"
}

# over_http NAME FAILURES COMMAND...
over_http() {
  local name=$1 failures=$2 url
  : >"$work/url"
  "${@:3}" http >"$work/url" 2>/dev/null </dev/null &
  server=$!
  wait_for "$work/url" http
  url=$(head -n 1 "$work/url")
  expect_failures "$name over HTTP" "$failures" --yes "$url"
  if grep -q '"revision": "2025-11-25"' "$work/report"; then compare "$name" "$url" 2025-11-25 "${legacy[@]}"; fi
  if grep -q '"revision": "2026-07-28"' "$work/report"; then compare "$name" "$url" 2026-07-28 "${modern[@]}"; fi
  kill "$server"
  wait "$server" 2>/dev/null || true
  server=
}

typescript=(node "$cache/conform/server.mjs")
over_http "TypeScript 2" '' "${typescript[@]}" current
over_http "TypeScript 2, modern only" '' "${typescript[@]}" modern-only
over_http "TypeScript 1" '' "${typescript[@]}" legacy
over_http "TypeScript 1, careless" 'spec-origin spec-session-ended' "${typescript[@]}" careless
over_http "Python 2" spec-batch "$python" "$here/conform/server.py"

# These SDKs read no batch from stdin, though they agree to 2025-03-26.
expect_failures "TypeScript 2 over stdio" spec-batch -- "${typescript[@]}" current
expect_failures "TypeScript 2 over stdio, modern only" '' -- "${typescript[@]}" modern-only
expect_failures "TypeScript 1 over stdio" spec-batch -- "${typescript[@]}" legacy
expect_failures "Python 2 over stdio" '' --protocol 2025-11-25 --protocol 2026-07-28 -- "$python" "$here/conform/server.py"

finish
