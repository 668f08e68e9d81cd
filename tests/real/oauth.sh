#!/usr/bin/env bash
# Logs in at oidc-provider, in headless Chromium, to a server of the TypeScript SDK: oauth.sh BINARY
set -euo pipefail

binary=$(realpath "$1")
# shellcheck source=tests/real/support/common.sh
. "$(dirname "$0")/support/common.sh"
need_programs chromium curl jq
need_node "$cache/node22"
need_packages "$cache/oauth" @modelcontextprotocol/sdk@1.32.3 \
  oidc-provider@9.16.1 playwright-core@1.66.1 jose@6.3.1 express@5.3.0 zod@4.6.7
cp "$here"/oauth/*.mjs "$cache/oauth"

work=$(mktemp -d)
port=$(node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => { console.log(String(s.address().port)); s.close() })')
CHROMIUM=$(command -v chromium)
CLIENT_SECRET=$(head -c 24 /dev/urandom | base64)
export CHROMIUM CLIENT_SECRET REDIRECT="http://localhost:$port/callback" LAST_PAGE="$work/page"
node "$cache/oauth/servers.mjs" >"$work/servers" 2>&1 &
servers=$!
trap 'kill "$servers"; rm -rf "$work"' EXIT

wait_for "$work/servers" '^listening'
read -r _ issuer origin < <(grep '^listening' "$work/servers")

# expect_login NAME OUTCOME PERSON PATH [OPTION...]: OUTCOME is the root cause, or else the verdict.
# PERSON is what is done in the browser, or `none` if no page may open.
expect_login() {
  local name=$1 expected=$2 person=$3 path=$4 got
  shift 4
  rm -f "$LAST_PAGE"
  BROWSER="node $cache/oauth/browser.mjs $person" "$binary" check --format json --timeout 60 --echo "$@" \
    "$origin$path" >"$work/report" 2>"$work/stderr" </dev/null || true
  got=$(jq -r '.servers[0] | .root_cause // .verdict' "$work/report" || true)
  if [ "$person" = none ]; then
    ! grep -q 'open this page' "$work/stderr" || got="a login page"
  elif ! wait_for "$LAST_PAGE" ''; then
    got="no browser"
  elif [ "$person" != look ] && ! grep -q 'You can close this page' "$LAST_PAGE"; then
    got="another last page"
  fi
  ! grep -qF -e "$CLIENT_SECRET" -e eyJ "$work/report" "$work/stderr" || got="a secret in the output"
  expect "$name" "$expected" "$got" "$work/stderr" "$work/report"
}

token_for() {
  curl -fsS "$issuer/token" -u "ci:$(jq -rn 'env.CLIENT_SECRET | @uri')" \
    -d grant_type=client_credentials -d scope=notes:read -d "resource=$origin$1" | jq -r .access_token
}
GOOD=$(token_for /mcp) BRIEF=$(token_for /brief) WRONG=$(head -c 24 /dev/urandom | base64)
export GOOD BRIEF WRONG
editor=(--login --client-id editor --client-secret-env CLIENT_SECRET)
machine=(--login --client-credentials --client-id ci --client-secret-env)

expect_login "no token" login-required none /mcp
expect_login "issuer listed with a slash" accepted approve /slash --login
expect_login "dynamic registration" accepted approve /mcp --login
expect_login "registered client" accepted approve /mcp "${editor[@]}" --redirect-uri "$REDIRECT"
expect_login "127.0.0.1 for localhost" oauth-redirect-rejected look /mcp "${editor[@]}"
expect_login "unknown client" oauth-client-rejected look /mcp --login --client-id nobody
expect_login "declined" login-failed decline /mcp --login
expect_login "resource unknown to the provider" oauth-resource-rejected look /unregistered --login
expect_login "scope unknown to the provider" oauth-scope-rejected none /stale-scope --login
expect_login "provider sets its own audience" wrong-audience approve /fixed-audience --login
expect_login "client credentials" accepted none /mcp "${machine[@]}" CLIENT_SECRET
expect_login "wrong client secret" oauth-client-rejected none /mcp "${machine[@]}" WRONG
expect_login "no step-up" insufficient-scope none /admin "${machine[@]}" CLIENT_SECRET
expect_login "scope widened by the user" accepted none /admin "${machine[@]}" CLIENT_SECRET --scope "notes:read notes:admin"
expect_login "given token" accepted none /mcp --bearer-env GOOD
expect_login "token of another resource" wrong-audience none /admin --bearer-env GOOD
expect_login "expired token" credential-expired none /brief --bearer-env BRIEF

finish
