#!/usr/bin/env bash
# Runs the client scenarios of the official conformance suite on the binary: conformance-client.sh BINARY [SCENARIO...]
set -euo pipefail

MCPTRIAGE=$(realpath "$1")
export MCPTRIAGE
shift
# shellcheck source=tests/real/support/common.sh
. "$(dirname "$0")/support/common.sh"
need_programs curl jq
need_node "$cache/node22"
need_packages "$cache/conformance" @modelcontextprotocol/conformance@0.2.0-alpha.12
suite=$cache/conformance/node_modules/.bin/conformance

# What the safety rules exclude. docs/auth.md gives the reason for each.
excluded=(elicitation-sep1034-client-defaults)

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# The suite splits its command at spaces, so the adapter is given by a relative path.
cd "$here/oauth"

while read -r _ scenario revisions; do
  [[ $revisions = '[extension]' && $scenario != auth/client-credentials-basic ]] && continue
  [[ " ${excluded[*]} " = *" $scenario "* ]] && continue
  [[ $# -gt 0 && " $* " != *" $scenario "* ]] && continue
  # Each runs at the newest revision that it belongs to.
  newest=$(grep -oE '[0-9-]{10}' <<<"$revisions" | tail -n 1 || true)
  if "$suite" client --command ./adapter.sh --scenario "$scenario" ${newest:+--spec-version "$newest"} \
    >"$work/log" 2>&1 </dev/null && grep -q 'OVERALL: PASSED' "$work/log"; then
    pass
  else
    fail "$scenario"
    sed -n '/^Stdout:/,/^Checks:/p; /^Test Results:/,$p' "$work/log"
  fi
done < <("$suite" list --client | grep '^  - ')

finish
