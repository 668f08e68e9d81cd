#!/usr/bin/env bash
# Checks servers of the TypeScript and Python SDKs: directly, behind nginx, and through tinyproxy: nginx.sh BINARY
# With SHOW=1 it prints each text report instead.
set -euo pipefail

binary=$(realpath "$1")
PATH=$PATH:/usr/sbin
# shellcheck source=tests/real/support/common.sh
. "$(dirname "$0")/support/common.sh"
need_programs nginx tinyproxy openssl curl jq npm
need_packages "$cache/nginx" @modelcontextprotocol/sdk@1.32.3 compression@1.8.1 express@5.3.0 zod@4.6.7
cp "$here/nginx/servers.mjs" "$cache/nginx"
python=$cache/nginx/venv/bin/python
need_python_package "$cache/nginx/venv" mcp==2.4.1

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

with=()
# expect_outcome OUTCOME ARGUMENT...: OUTCOME is the verdict, then the code of each error and warning, with `!` if its fix is proven.
expect_outcome() {
  local expected=$1 got check=(env -i "HOME=$work" "${with[@]}" "$binary" check --echo --timeout 10)
  shift
  if [ -n "${SHOW:-}" ]; then "${check[@]}" "$@" </dev/null || true; return; fi
  "${check[@]}" --format json "$@" >report </dev/null || true
  got=$(outcome '.severity != "note"' <report) || true
  ! grep -q "$password" report || got="a secret in the output"
  expect "$*" "$expected" "$got"
}
# An entry of a client's config that names its transport.
entry() {
  jq -n --arg type "$1" --arg url "$2" '{mcpServers: {web: {type: $type, url: $url}}}' >.mcp.json
  echo .mcp.json
}

node=http://127.0.0.1:$NODE py=http://127.0.0.1:$PYTHON nginx=http://127.0.0.1:$PLAIN tls=https://localhost:$TLS

expect_outcome 'accepted' "$node/mcp"
expect_outcome 'accepted' "$node/asks"
expect_outcome 'accepted' "$node/polls"
expect_outcome 'accepted deprecated-sse' "$node/sse"
expect_outcome 'failed stream-buffered!' "$node/compressed"
expect_outcome 'accepted get-stream-broken' "$node/post-only"
expect_outcome 'failed single-use' "$node/one-server"
expect_outcome 'failed single-use' "$node/one-transport"
expect_outcome 'failed single-use' "$node/one-stateless"
expect_outcome 'failed session-lost' "$node/forgets"
expect_outcome 'failed wrong-transport!' --config "$(entry http "$node/sse")"
expect_outcome 'failed wrong-transport!' --config "$(entry sse "$node/mcp")"
expect_outcome 'failed connection-refused!' "http://[::1]:$NODE/mcp"
expect_outcome 'failed scheme-mismatch!' "https://127.0.0.1:$NODE/mcp"

expect_outcome 'accepted' "$py/mcp"
expect_outcome 'accepted redirect!' "$py/rooted"
expect_outcome 'failed endpoint-not-found!' "$py/mounted"
expect_outcome 'failed server-error' "$py/unstarted/mcp"
expect_outcome 'failed origin-rejected' --header 'Origin: https://app.example' "$py/mcp"
expect_outcome 'failed host-rejected' --allow-host mcp.example --resolve "mcp.example:$PYTHON:127.0.0.1" "http://mcp.example:$PYTHON/mcp"

expect_outcome 'accepted' "$nginx/sound"
expect_outcome 'accepted' "$nginx/python"
expect_outcome 'failed gateway-error' "$nginx/down"
expect_outcome 'failed session-lost' "$nginx/replicas"
expect_outcome 'failed http-rejected' "$nginx/small"
expect_outcome 'failed rate-limited' "$nginx/limited"
expect_outcome 'failed redirect-other-origin' "$nginx/sign-in"
expect_outcome 'failed redirect!' "$nginx/slash"
expect_outcome 'failed redirect-other-origin!' "$nginx/rooted"
expect_outcome 'failed html-response!' "$nginx/site"
expect_outcome 'failed host-rejected' "$nginx/public-name"
expect_outcome 'failed media-type-rejected' "$nginx/no-accept"
for lost in session-in session-out method param; do expect_outcome 'failed header-stripped' "$nginx/no-$lost"; done
expect_outcome 'accepted client-headers-refused' "$nginx/bot-rules"
expect_outcome 'accepted deprecated-sse' "$nginx/sse"
expect_outcome 'failed stream-buffered' "$nginx/buffered"
expect_outcome 'failed stream-buffered!' "$nginx/gzip"
expect_outcome 'failed sse-endpoint-wrong' "$nginx/inner-name"
expect_outcome 'failed sse-endpoint-wrong' "http://127.0.0.1:$PREFIXED/tools/sse"

expect_outcome 'accepted' --ca-cert ca.pem "$tls/sound"
expect_outcome 'failed tls-untrusted' "$tls/sound"
expect_outcome 'failed tls-name-mismatch!' --ca-cert ca.pem "https://127.0.0.1:$TLS/sound"
expect_outcome 'failed scheme-mismatch!' --ca-cert ca.pem "http://localhost:$TLS/sound"
expect_outcome 'failed tls-handshake' --ca-cert ca.pem "https://localhost:$MUTUAL/mcp"
with=("SSL_CERT_FILE=$work/ca.pem")
expect_outcome 'accepted tls-untrusted-by-node' "$tls/sound"

# The proxy refuses these before it looks the name up.
far=(--allow-host mcp.invalid https://mcp.invalid/mcp)
with=("HTTPS_PROXY=http://127.0.0.1:$PROXY" "http_proxy=http://127.0.0.1:$PROXY")
expect_outcome 'failed proxy-auth-required' "${far[@]}"
expect_outcome 'failed loopback-proxied!' "$node/mcp"
with=("HTTPS_PROXY=http://me:wrong@127.0.0.1:$PROXY")
expect_outcome 'failed proxy-auth-required' "${far[@]}"
with=("HTTPS_PROXY=http://me:$password@127.0.0.1:$PROXY")
expect_outcome 'failed proxy-refused' "${far[@]}"
expect_outcome 'accepted' --ca-cert ca.pem "$tls/sound"

finish
