#!/usr/bin/env bash
# Checks servers of the TypeScript and Python SDKs: directly, behind nginx, and through tinyproxy: nginx.sh BINARY
# With SHOW=1 it prints each text report instead.
set -euo pipefail

binary=$(realpath "$1")
here=$(dirname "$(realpath "$0")")
cache=$(realpath -m "$here/../../target/real")
PATH=$PATH:/usr/sbin
# shellcheck source=tests/real/support/install.sh
. "$here/support/install.sh"
need_programs nginx tinyproxy openssl curl jq npm
need_packages "$cache/nginx" @modelcontextprotocol/sdk@1.32.3 compression@1.8.1 express@5.3.0 zod@4.6.7
cp "$here/nginx/servers.mjs" "$cache/nginx"
python=$cache/nginx/venv/bin/python
if ! "$python" -c 'import mcp' 2>/dev/null; then
  python3 -c 'import ensurepip' 2>/dev/null || need_programs python3-venv
  python3 -m venv "$cache/nginx/venv"
  "$python" -m pip install --quiet --disable-pip-version-check mcp==2.4.1
fi

work=$(mktemp -d)
cd "$work"
trap 'jobs -p | xargs -r kill; rm -rf "$work"' EXIT
read -r NODE REPLICA PYTHON PLAIN TLS PREFIXED MUTUAL PROXY < <("$python" -c '
import socket
print(*(s.getsockname()[1] for s in [socket.create_server(("127.0.0.1", 0)) for _ in range(8)]))')

key=(-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2)
openssl req -x509 "${key[@]}" -keyout ca.key -out ca.pem -subj '/CN=Example Corp CA' 2>/dev/null
openssl req -x509 "${key[@]}" -keyout server.key -out server.pem -subj /CN=localhost -CA ca.pem -CAkey ca.key \
  -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE 2>/dev/null
password=$(openssl rand -hex 12)
printf '%s\n' "Port $PROXY" 'Listen 127.0.0.1' "ConnectPort $TLS" "BasicAuth me $password" >tinyproxy.conf
cp "$here/nginx/nginx.conf" .
for name in NODE REPLICA PYTHON PLAIN TLS PREFIXED MUTUAL; do sed -i "s/@$name@/${!name}/g" nginx.conf; done

node "$cache/nginx/servers.mjs" "$NODE" >>log 2>&1 &
node "$cache/nginx/servers.mjs" "$REPLICA" >>log 2>&1 &
"$python" "$here/nginx/servers.py" "$PYTHON" >>log 2>&1 &
nginx -p "$work" -c nginx.conf -e stderr >>log 2>&1 &
tinyproxy -d -c tinyproxy.conf >>log 2>&1 &
for port in "$NODE" "$REPLICA" "$PYTHON" "$PLAIN" "$PROXY"; do
  curl -s -o /dev/null --noproxy '*' --retry 60 --retry-delay 1 --retry-connrefused "http://127.0.0.1:$port" || { cat log; exit 1; }
done

passed=0 failed=0 with=()
# expect OUTCOME ARGUMENT...: OUTCOME is the verdict, then the code of each error and warning, with `!` if its fix is proven.
expect() {
  local expected=$1 got check=(env -i "HOME=$work" "${with[@]}" "$binary" check --echo --timeout 10)
  shift
  if [ -n "${SHOW:-}" ]; then "${check[@]}" "$@" </dev/null || true; return; fi
  "${check[@]}" --format json "$@" >report </dev/null || true
  got=$(jq -r '.servers[0] | [.verdict, (.findings[] | select(.severity != "note")
    | .code + (if .fix.proven then "!" else "" end))] | join(" ")' report) || true
  if [ "$got" = "$expected" ] && ! grep -q "$password" report; then
    passed=$((passed + 1))
  else
    failed=$((failed + 1))
    echo "$*: expected '$expected', got '$got'"
  fi
}
# An entry of a client's config that names its transport.
entry() {
  jq -n --arg type "$1" --arg url "$2" '{mcpServers: {web: {type: $type, url: $url}}}' >.mcp.json
  echo .mcp.json
}

node=http://127.0.0.1:$NODE py=http://127.0.0.1:$PYTHON nginx=http://127.0.0.1:$PLAIN tls=https://localhost:$TLS

expect 'accepted' "$node/mcp"
expect 'accepted' "$node/asks"
expect 'accepted' "$node/polls"
expect 'accepted deprecated-sse' "$node/sse"
expect 'accepted deprecated-sse stream-buffered' "$node/compressed"
expect 'accepted get-stream-broken' "$node/post-only"
expect 'failed single-use' "$node/one-server"
expect 'failed single-use' "$node/one-transport"
expect 'failed single-use' "$node/one-stateless"
expect 'failed session-lost' "$node/forgets"
expect 'failed wrong-transport!' --config "$(entry http "$node/sse")"
expect 'failed wrong-transport!' --config "$(entry sse "$node/mcp")"
expect 'failed connection-refused!' "http://[::1]:$NODE/mcp"
expect 'failed scheme-mismatch!' "https://127.0.0.1:$NODE/mcp"

expect 'accepted' "$py/mcp"
expect 'accepted redirect!' "$py/rooted"
expect 'failed endpoint-not-found!' "$py/mounted"
expect 'failed server-error' "$py/unstarted/mcp"
expect 'failed origin-rejected' --header 'Origin: https://app.example' "$py/mcp"
expect 'failed host-rejected' --allow-host mcp.example --resolve "mcp.example:$PYTHON:127.0.0.1" "http://mcp.example:$PYTHON/mcp"

expect 'accepted' "$nginx/sound"
expect 'accepted' "$nginx/python"
expect 'failed gateway-error' "$nginx/down"
expect 'failed session-lost' "$nginx/replicas"
expect 'failed http-rejected' "$nginx/small"
expect 'failed rate-limited' "$nginx/limited"
expect 'failed redirect-other-origin' "$nginx/sign-in"
expect 'failed redirect!' "$nginx/slash"
expect 'failed redirect-other-origin!' "$nginx/rooted"
expect 'failed html-response!' "$nginx/site"
expect 'failed host-rejected' "$nginx/public-name"
expect 'failed media-type-rejected' "$nginx/no-accept"
for lost in session-in session-out method param; do expect 'failed header-stripped' "$nginx/no-$lost"; done
expect 'accepted client-headers-refused' "$nginx/bot-rules"
expect 'accepted deprecated-sse' "$nginx/sse"
expect 'failed stream-buffered' "$nginx/buffered"
expect 'accepted deprecated-sse' "$nginx/gzip"
expect 'failed sse-endpoint-wrong' "$nginx/inner-name"
expect 'failed sse-endpoint-wrong' "http://127.0.0.1:$PREFIXED/tools/sse"

expect 'accepted' --ca-cert ca.pem "$tls/sound"
expect 'failed tls-untrusted' "$tls/sound"
expect 'failed tls-name-mismatch!' --ca-cert ca.pem "https://127.0.0.1:$TLS/sound"
expect 'failed scheme-mismatch!' --ca-cert ca.pem "http://localhost:$TLS/sound"
expect 'failed tls-handshake' --ca-cert ca.pem "https://localhost:$MUTUAL/mcp"
with=("SSL_CERT_FILE=$work/ca.pem")
expect 'accepted tls-untrusted-by-node' "$tls/sound"

# The proxy refuses these before it looks the name up.
far=(--allow-host mcp.invalid https://mcp.invalid/mcp)
with=("HTTPS_PROXY=http://127.0.0.1:$PROXY" "http_proxy=http://127.0.0.1:$PROXY")
expect 'failed proxy-auth-required' "${far[@]}"
expect 'failed loopback-proxied!' "$node/mcp"
with=("HTTPS_PROXY=http://me:wrong@127.0.0.1:$PROXY")
expect 'failed proxy-auth-required' "${far[@]}"
with=("HTTPS_PROXY=http://me:$password@127.0.0.1:$PROXY")
expect 'failed proxy-refused' "${far[@]}"
expect 'accepted' --ca-cert ca.pem "$tls/sound"

echo "$passed passed, $failed failed"
[ "$failed" -eq 0 ]
