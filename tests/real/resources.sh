#!/usr/bin/env bash
# Reads resources and gets prompts on the TypeScript and Python SDKs, sound and with one fault each: resources.sh BINARY
set -euo pipefail

binary=$(realpath "$1")
# shellcheck source=tests/real/support/common.sh
. "$(dirname "$0")/support/common.sh"
need_programs jq npm
need_packages "$cache/resources" @modelcontextprotocol/sdk@1.32.3 zod@4.6.7
cp "$here/resources/server.mjs" "$cache/resources"
need_python_package "$cache/resources/venv" mcp==2.4.1

report=$(mktemp)
trap 'rm -f "$report"' EXIT

# expect_fault FAULT 'VERDICT [CODE]...' OPTION...
expect_fault() {
  "$binary" check --format json "${@:3}" -- "${server[@]}" "$1" </dev/null >"$report" || true
  expect "$sdk, $1, ${*:3}" "$2" "$(outcome '.severity != "note"' <"$report")" "$report"
}

# expect_advice TEXT: the first finding of the latest report says it.
expect_advice() {
  confirm "$sdk, says $1" grep -qF "$1" <(jq '.servers[0].findings[0]' "$report")
}

on_both_sdks() {
  expect_fault none connected --sweep
  expect_fault none connected --read sea://tides/Oslo --expect-text Oslo
  expect_fault none connected --prompt forecast --arg port=Oslo --expect-text Oslo
  expect_fault none 'failed resource-not-found' --read sea://lgo
  expect_advice sea://log
  expect_fault none 'failed argument-missing' --prompt forecast
  expect_fault missing-file 'failed resource-unreadable' --sweep
  expect_advice 'working directory'
  expect_fault unfilled 'connected prompt-content' --prompt forecast --arg port=Oslo
}

sdk=typescript
server=(node "$cache/resources/server.mjs")
on_both_sdks
expect_fault none called --call show_chart
expect_fault own-token 'called progress-invalid' --call show_chart
expect_fault capitals 'failed resource-unreadable' --sweep
expect_advice 'Register it as'
expect_fault unawaited 'connected resource-content' --sweep
expect_fault prints 'failed stdout-noise' --sweep
expect_fault exits 'failed crashed-on-call' --sweep
expect_fault no-string 'failed result-shape' --sweep
expect_fault system-role 'failed result-shape' --prompt forecast --arg port=Oslo
expect_fault plain-html 'connected app-page-broken'
expect_fault wrong-link 'failed app-page-broken' --sweep

sdk=python
server=("$cache/resources/venv/bin/python" "$here/resources/server.py")
on_both_sdks
expect_fault repr 'connected resource-content' --sweep
expect_fault needs-optional 'failed prompt-failed' --sweep
expect_advice IndexError

finish
