#!/usr/bin/env bash
# Checks servers on the official TypeScript and Python SDKs, each with one mistake in its tools: tools.sh BINARY
set -euo pipefail

binary=$(realpath "$1")
# shellcheck source=tests/real/support/common.sh
. "$(dirname "$0")/support/common.sh"
need_programs jq npm
need_packages "$cache/tools" @modelcontextprotocol/sdk@1.32.3 zod@4.6.7 zod-to-json-schema@3.25.2
cp "$here/tools/server.mjs" "$cache/tools"
python=$cache/tools/venv/bin/python
need_python_package "$cache/tools/venv" mcp==2.4.1

# expect_mistake MISTAKE 'VERDICT CODE...' [OPTION...]: the codes are the errors, and all else that the last two layers find.
expect_mistake() {
  local mistake=$1 expected=$2 got
  shift 2
  got=$("$binary" check --format json "$@" -- "${server[@]}" "$mistake" </dev/null |
    jq -r '.servers[0] | [.verdict, (.findings[] | select(.severity == "error" or .layer == "tools" or .layer == "call") | .code)] | join(" ")') || true
  expect "$mistake" "$expected" "$got"
}

server=(node "$cache/tools/server.mjs")
expect_mistake none 'accepted' --call tide --arg port=01234 --arg days=2 --arg mail=tides@example.org --expect-text noon
expect_mistake none 'failed argument-type' --call tide --args '{"port": "Oslo", "days": "2"}'
expect_mistake none 'failed argument-type' --call tide --args '{"port": "Oslo", "days": null}'
expect_mistake none 'failed argument-invalid' --call tide --arg port=Oslo --arg days=0
expect_mistake union 'connected root-combinator'
expect_mistake zod4InZod3Converter 'failed schema-root-type'
expect_mistake zodUnconverted 'failed schema-root-type'
expect_mistake bareArray 'connected array-without-items'
expect_mistake bareArray 'failed array-without-items' --client vscode
expect_mistake booleanProperty 'connected boolean-schema'
expect_mistake lostDefinition 'failed schema-ref-unresolved'
expect_mistake draft7Output 'connected schema-dialect'
expect_mistake tuple 'connected schema-old-draft'
expect_mistake literal 'connected schema-outside-gemini'
expect_mistake unicodeClass 'connected pattern-not-portable'
expect_mistake needlessEscape 'connected pattern-not-portable schema-dialect'
expect_mistake dottedName 'connected tool-name-characters'
expect_mistake bracketedKey 'failed property-name-characters' --client claude-code
expect_mistake longName 'connected tool-name-too-long'
expect_mistake emptyArrayForMap 'failed schema-invalid'
expect_mistake nullDescription 'failed tool-malformed'
expect_mistake emptyCursor 'failed pagination-loop'
expect_mistake nullCursor 'failed result-shape'
expect_mistake overlappingPages 'failed duplicate-tool tools-beyond-first-page'
expect_mistake twoPages 'failed tools-beyond-first-page' --client gemini-cli
expect_mistake manyTools 'connected too-many-tools'
expect_mistake unrepresentable 'failed tools-list-failed'
expect_mistake clockInDefault 'failed tools-unstable'
expect_mistake textOnly 'failed output-schema-mismatch schema-dialect' --call tide
expect_mistake noTimeZone 'failed output-schema-mismatch' --call tide
expect_mistake errorPayload 'failed tool-error' --call tide
expect_mistake jsonBlock 'failed result-shape' --call tide
expect_mistake bareString 'failed result-shape' --call tide
expect_mistake emptyContent 'called result-half-empty' --call tide
expect_mistake metadataOnly 'called result-half-empty' --call tide
expect_mistake hugeResult 'called result-too-large' --call tide
expect_mistake hangs 'failed call-timeout' --call tide --timeout 5 --quick
expect_mistake throwsLater 'failed crashed-on-call' --call tide
expect_mistake stricterHandler 'failed arguments-rejected' --call tide --arg port=Oslo
expect_mistake asksTheUser 'connected input-required' --call tide

server=("$python" "$here/tools/server.py")
expect_mistake none 'accepted' --call tide --arg port=01234 --arg days=2
expect_mistake nested_model 'accepted parameter-without-type' --call tide --arg 'place={"port": "Oslo"}' --arg days=2
expect_mistake fixed_tuple 'connected array-without-items'
expect_mistake python_pattern 'connected pattern-not-portable'
expect_mistake naive_time 'failed output-schema-mismatch' --call tide
expect_mistake hidden_rule 'failed arguments-rejected parameter-without-type' --call tide --arg 'place={"port": "Oslo"}'
expect_mistake raises 'failed tool-error' --call tide
expect_mistake error_as_text 'accepted error-not-flagged' --call tide

finish
