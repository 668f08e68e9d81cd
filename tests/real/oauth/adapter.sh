#!/usr/bin/env bash
# The conformance suite's client: the commands that a person would type for each scenario. It sends nothing itself.
set -euo pipefail

url=$1
context=${MCP_CONFORMANCE_CONTEXT:-'{}'}
# The suite's login page redirects at once, so any program that follows redirects is browser enough.
export BROWSER='curl -fsSL -o /dev/null'

check() { "$MCPTRIAGE" check --quick "$@" "$url"; }
# The check must fail, and for this reason.
fails_with() {
  local code=$1 report
  shift
  report=$(check --format json "$@") || true
  jq -e --arg code "$code" '.servers[0].root_cause == $code' <<<"$report" >/dev/null || { echo "$report"; return 1; }
}
CLIENT_SECRET=$(jq -r '.client_secret // ""' <<<"$context")
export CLIENT_SECRET
client=(--client-id "$(jq -r .client_id <<<"$context")" --client-secret-env CLIENT_SECRET)
login=(--login --call test-tool)

case $MCP_CONFORMANCE_SCENARIO in
  tools_call) check --call add_numbers --arg a=2 --arg b=3 --expect-text 5 ;;
  sse-retry) check --call test_reconnection ;;
  http-standard-headers) check --call test_headers ;;
  json-schema-ref-no-deref) fails_with schema-ref-unresolved ;;
  # No tool is called after an error, and these servers have faults on purpose.
  http-invalid-tool-headers) check --ignore header-annotation-invalid --call valid_tool --arg region=west ;;
  http-custom-headers)
    jq -c '.toolCalls[]' <<<"$context" | while read -r call; do
      check --call "$(jq -r .name <<<"$call")" --args "$(jq -c '.arguments | del(.[] | nulls)' <<<"$call")"
    done
    ;;
  sep-2322-client-request-state)
    for tool in echo_state no_state unrelated no_result_type; do check --ignore result-shape --call "test_mrtr_$tool"; done
    ;;
  json-schema-2020-12-preservation)
    schema=$("$MCPTRIAGE" inspect "$url" --method tools/list --protocol-era auto | jq -c '.tools[] | select(.name == "json_schema_2020_12_tool")')
    check --call json_schema_echo --args "$(jq -c '{schema: .inputSchema}' <<<"$schema")"
    ;;
  auth/basic-cimd) check "${login[@]}" --client-id https://conformance-test.local/client-metadata.json ;;
  auth/pre-registration) check "${login[@]}" "${client[@]}" ;;
  auth/client-credentials-basic) check "${login[@]}" "${client[@]}" --client-credentials ;;
  auth/scope-retry-limit) fails_with insufficient-scope "${login[@]}" ;;
  auth/resource-mismatch) fails_with oauth-resource-mismatch "${login[@]}" ;;
  auth/iss-supported-missing | auth/iss-wrong-issuer | auth/iss-unexpected | auth/iss-normalized | auth/metadata-issuer-mismatch)
    fails_with oauth-issuer-mismatch "${login[@]}"
    ;;
  # One check logs in once. In these two, the person reads the report and runs a second.
  auth/scope-step-up)
    fails_with insufficient-scope "${login[@]}"
    check "${login[@]}" --scope 'mcp:basic mcp:write'
    ;;
  auth/authorization-server-migration)
    fails_with credential-rejected "${login[@]}"
    check "${login[@]}"
    ;;
  auth/*) check "${login[@]}" ;;
  *) check ;;
esac
