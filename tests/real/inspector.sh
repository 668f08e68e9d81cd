#!/usr/bin/env bash
# `inspect` beside the MCP Inspector on five published servers, compared byte for byte: inspector.sh BINARY
set -euo pipefail

binary=$(realpath "$1")
here=$(dirname "$(realpath "$0")")
cache=$(realpath -m "$here/../../target/real")
# shellcheck source=tests/real/support/install.sh
. "$here/support/install.sh"
packages=$cache/inspector
if [ -z "${ISOLATED-}" ]; then
  command -v ip >/dev/null || need_programs iproute2
  need_node "$cache/node22"
  need_packages "$packages" @modelcontextprotocol/{inspector@2.19.0,server-github@2025.4.8} @upstash/context7-mcp@4.7.1 \
    @modelcontextprotocol/server-{everything,filesystem,sequential-thinking}@2026.8.31
  # Published servers get a network with nothing on it.
  ISOLATED=1 exec unshare --map-root-user --net sh -c 'ip link set lo up && exec bash "$@"' sh "$0" "$binary"
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export HOME=$work PATH=$packages/node_modules/.bin:$PATH MCP_AUTO_OPEN_ENABLED=false MCP_INSPECTOR_SECRET_STORE=memory
passed=0 failed=0
same() {
  mcp-inspector --cli "$@" >theirs 2>/dev/null || true
  "$binary" inspect --cli "$@" >ours || true
  if [ -s theirs ] && diff theirs ours; then passed=$((passed + 1)); else failed=$((failed + 1)) && echo "FAILED: $*"; fi
}

for method in initialize tools/list resources/list resources/templates/list prompts/list; do
  same mcp-server-everything stdio --method "$method"
done
same mcp-server-everything stdio --method tools/call --tool-name get-sum --tool-arg a=1 b=2
same mcp-server-everything stdio --method prompts/get --prompt-name args-prompt --prompt-args city=Oslo
same mcp-server-everything stdio --method resources/read --uri demo://resource/static/document/architecture.md
same mcp-server-filesystem "$work" --method tools/list
same mcp-server-filesystem "$work" --method tools/call --tool-name list_allowed_directories
same mcp-server-sequential-thinking --method tools/list
same mcp-server-github --method tools/list --format json
for era in legacy modern; do
  same context7-mcp -e OTEL_SDK_DISABLED=true --method tools/list --protocol-era "$era"
done
echo "$passed passed, $failed failed"
[ "$failed" = 0 ]
