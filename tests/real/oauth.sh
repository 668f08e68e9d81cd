#!/usr/bin/env bash
# Logs in at oidc-provider, in headless Chromium, to a server of the TypeScript SDK: oauth.sh BINARY
set -euo pipefail

binary=$(realpath "$1")
here=$(dirname "$(realpath "$0")")
cache=$(realpath -m "$here/../../target/real")
# shellcheck source=tests/real/support/install.sh
. "$here/support/install.sh"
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

# Waits up to a minute for a line in a file.
await() {
  for _ in $(seq 600); do grep -q "$1" "$2" 2>/dev/null && return; sleep 0.1; done
  return 1
}
await '^listening' "$work/servers" || { cat "$work/servers"; exit 1; }
read -r _ issuer origin < <(grep '^listening' "$work/servers")

passed=0 failed=0
# expect NAME OUTCOME PERSON PATH [OPTION...]: OUTCOME is the root cause, or else the verdict.
# PERSON is what is done in the browser, or `none` if no page may open.
expect() {
  local name=$1 outcome=$2 person=$3 path=$4 got
  shift 4
  rm -f "$LAST_PAGE"
  BROWSER="node $cache/oauth/browser.mjs $person" "$binary" check --format json --timeout 60 --echo "$@" \
    "$origin$path" >"$work/report" 2>"$work/stderr" </dev/null || true
  got=$(jq -r '.servers[0] | .root_cause // .verdict' "$work/report" || true)
  if [ "$person" = none ]; then
    ! grep -q 'open this page' "$work/stderr" || got="a login page"
  elif ! await '' "$LAST_PAGE"; then
    got="no browser"
  elif [ "$person" != look ] && ! grep -q 'You can close this page' "$LAST_PAGE"; then
    got="another last page"
  fi
  ! grep -qF -e "$CLIENT_SECRET" -e eyJ "$work/report" "$work/stderr" || got="a secret in the output"
  if [ "$got" = "$outcome" ]; then
    passed=$((passed + 1))
  else
    failed=$((failed + 1))
    echo "$name: $got, expected $outcome"
    cat "$work/stderr" "$work/report"
  fi
}

token_for() {
  curl -fsS "$issuer/token" -u "ci:$(jq -rn 'env.CLIENT_SECRET | @uri')" \
    -d grant_type=client_credentials -d scope=notes:read -d "resource=$origin$1" | jq -r .access_token
}
GOOD=$(token_for /mcp) BRIEF=$(token_for /brief) WRONG=$(head -c 24 /dev/urandom | base64)
export GOOD BRIEF WRONG
editor=(--login --client-id editor --client-secret-env CLIENT_SECRET)
machine=(--login --client-credentials --client-id ci --client-secret-env)

expect "no token" login-required none /mcp
expect "issuer listed with a slash" oauth-issuer-mismatch none /slash --login
expect "dynamic registration" accepted approve /mcp --login
expect "registered client" accepted approve /mcp "${editor[@]}" --redirect-uri "$REDIRECT"
expect "127.0.0.1 for localhost" oauth-redirect-rejected look /mcp "${editor[@]}"
expect "unknown client" oauth-client-rejected look /mcp --login --client-id nobody
expect "declined" login-failed decline /mcp --login
expect "resource unknown to the provider" oauth-resource-rejected look /unregistered --login
expect "scope unknown to the provider" oauth-scope-rejected none /stale-scope --login
expect "provider sets its own audience" wrong-audience approve /fixed-audience --login
expect "client credentials" accepted none /mcp "${machine[@]}" CLIENT_SECRET
expect "wrong client secret" oauth-client-rejected none /mcp "${machine[@]}" WRONG
expect "no step-up" insufficient-scope none /admin "${machine[@]}" CLIENT_SECRET
expect "scope widened by the user" accepted none /admin "${machine[@]}" CLIENT_SECRET --scope "notes:read notes:admin"
expect "given token" accepted none /mcp --bearer-env GOOD
expect "token of another resource" wrong-audience none /admin --bearer-env GOOD
expect "expired token" credential-expired none /brief --bearer-env BRIEF

echo "$passed passed, $failed failed"
[ "$failed" -eq 0 ]
