#!/usr/bin/env bash
# Checks servers on the official TypeScript and Python SDKs, each with one mistake in its tools: tools.sh BINARY
set -euo pipefail

binary=$(realpath "$1")
here=$(dirname "$(realpath "$0")")
cache=$(realpath -m "$here/../../target/real")
# shellcheck source=tests/real/support/install.sh
. "$here/support/install.sh"
need_programs jq npm
need_packages "$cache/tools" @modelcontextprotocol/sdk@1.32.3 zod@4.6.7 zod-to-json-schema@3.25.2
cp "$here/tools/server.mjs" "$cache/tools"
python=$cache/tools/venv/bin/python
if ! "$python" -c 'import mcp' 2>/dev/null; then
  python3 -c 'import ensurepip' 2>/dev/null || need_programs python3-venv
  python3 -m venv "$cache/tools/venv"
  "$python" -m pip install --quiet --disable-pip-version-check mcp==2.4.1
fi

passed=0 failed=0
# expect MISTAKE 'VERDICT CODE...' [OPTION...]: the codes are the errors, and all else that the last two layers find.
expect() {
  local mistake=$1 expected=$2 got
  shift 2
  got=$("$binary" check --format json "$@" -- "${server[@]}" "$mistake" </dev/null |
    jq -r '.servers[0] | [.verdict, (.findings[] | select(.severity == "error" or .layer == "tools" or .layer == "call") | .code)] | join(" ")') || true
  if [ "$got" = "$expected" ]; then
    passed=$((passed + 1))
  else
    failed=$((failed + 1))
    echo "$mistake: expected '$expected', got '$got'"
  fi
}

server=(node "$cache/tools/server.mjs")
expect none 'accepted' --call tide --arg port=01234 --arg days=2 --arg mail=tides@example.org --expect-text noon
expect none 'failed argument-type' --call tide --args '{"port": "Oslo", "days": "2"}'
expect none 'failed argument-type' --call tide --args '{"port": "Oslo", "days": null}'
expect none 'failed argument-invalid' --call tide --arg port=Oslo --arg days=0
expect union 'connected root-combinator'
expect zod4InZod3Converter 'failed schema-root-type'
expect zodUnconverted 'failed schema-root-type'
expect bareArray 'connected array-without-items'
expect bareArray 'failed array-without-items' --client vscode
expect booleanProperty 'connected boolean-schema'
expect lostDefinition 'failed schema-ref-unresolved'
expect draft7Output 'connected schema-dialect'
expect tuple 'connected schema-old-draft'
expect literal 'connected schema-outside-gemini'
expect unicodeClass 'connected pattern-not-portable'
expect needlessEscape 'connected pattern-not-portable schema-dialect'
expect dottedName 'connected tool-name-characters'
expect bracketedKey 'failed property-name-characters' --client claude-code
expect longName 'connected tool-name-too-long'
expect emptyArrayForMap 'failed schema-invalid'
expect nullDescription 'failed tool-malformed'
expect emptyCursor 'failed pagination-loop'
expect nullCursor 'failed result-shape'
expect overlappingPages 'failed duplicate-tool tools-beyond-first-page'
expect twoPages 'failed tools-beyond-first-page' --client gemini-cli
expect manyTools 'connected too-many-tools'
expect unrepresentable 'failed tools-list-failed'
expect clockInDefault 'failed tools-unstable'
expect textOnly 'failed output-schema-mismatch schema-dialect' --call tide
expect noTimeZone 'failed output-schema-mismatch' --call tide
expect errorPayload 'failed tool-error' --call tide
expect jsonBlock 'failed result-shape' --call tide
expect bareString 'failed result-shape' --call tide
expect emptyContent 'called result-half-empty' --call tide
expect metadataOnly 'called result-half-empty' --call tide
expect hugeResult 'called result-too-large' --call tide
expect hangs 'failed call-timeout' --call tide --timeout 5 --quick
expect throwsLater 'failed crashed-on-call' --call tide
expect stricterHandler 'failed arguments-rejected' --call tide --arg port=Oslo
expect asksTheUser 'failed input-required' --call tide

server=("$python" "$here/tools/server.py")
expect none 'accepted' --call tide --arg port=01234 --arg days=2
expect nested_model 'accepted parameter-without-type' --call tide --arg 'place={"port": "Oslo"}' --arg days=2
expect fixed_tuple 'connected array-without-items'
expect python_pattern 'connected pattern-not-portable'
expect naive_time 'failed output-schema-mismatch' --call tide
expect hidden_rule 'failed arguments-rejected parameter-without-type' --call tide --arg 'place={"port": "Oslo"}'
expect raises 'failed tool-error' --call tide
expect error_as_text 'accepted error-not-flagged' --call tide

echo "$passed passed, $failed failed"
[ "$failed" = 0 ]
