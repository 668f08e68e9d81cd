#!/usr/bin/env bash
# `inspect` beside the MCP Inspector: inspector.sh BINARY
# Each of its options and methods must work or be refused, and those that work are compared with it, byte for byte.
set -euo pipefail

binary=$(realpath "$1")
# shellcheck source=tests/real/support/common.sh
. "$(dirname "$0")/support/common.sh"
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

# Prints all that a run leaves: stdout, the --output file, whether a tool ran, and the exit status.
# The statuses of failures differ, but for 2 (no app) and 6 (--strict). So does the wording of --strict.
observe() {
  local status=0
  rm -f out called
  "$@" >stdout 2>stderr || status=$?
  sed -E 's/,"(issue|suggestion)":"([^"\\]|\\.)*"//g' stdout
  [ ! -e out ] || od -c out
  [ ! -e called ] || echo "a tool ran"
  case $status in 0 | 2 | 6) echo "exit $status" ;; *) echo "exit 1" ;; esac
}

# Both must exit with the given status, and leave the same.
same_with() {
  local status=$1
  shift
  observe mcp-inspector --cli "$@" >theirs
  observe "$binary" inspect --cli "$@" >ours
  if [ "$(tail -n 1 theirs)" = "exit $status" ] && diff theirs ours; then pass; else fail "$*"; fi
}
same() { same_with 0 "$@"; }

# A name is supported if our help has it, and otherwise must be refused by name. The manual's table has them all.
help=$("$binary" inspect --help)
accounted_for() {
  local name=$1 status=0
  shift
  rm -f given
  "$binary" inspect "${server[@]}" "$@" >stdout 2>stderr || status=$?
  if [ -s given ]; then
    fail "$name reached the server"
  elif ! grep -qE -- " $name([], ]|\$)" <<<"$help" && ! { [ $status = 2 ] && grep -qF -- "Inspector's $name:" stderr; }; then
    fail "$name is neither supported nor refused"
  elif ! grep -qF -e "\`$name\`" -e "\`$name " "$here/../../docs/inspect.md"; then
    fail "$name is not in docs/inspect.md"
  else
    pass
  fi
}

server=(node "$here/support/inspected.js")
options=$(mcp-inspector --cli --help | sed -nE 's/^  (-[-a-zA-Z0-9]+)(, (--[-a-z0-9]+))?( <)?.*/\1\4\n\3\4/p' | grep '^-')
methods=$(mcp-inspector --cli "${server[@]}" --method none 2>&1 | sed -nE 's/.*--cli methods: ([^.]*)\..*/\1/p' || true)
if [ "$(wc -l <<<"$options")" -lt 50 ] || [ -z "$methods" ]; then fail "the Inspector's help was not understood"; fi
while read -r option takes_value; do
  accounted_for "$option" "$option" ${takes_value:+a=b} --method tools/list
done <<<"$options"
for method in ${methods//,/}; do
  accounted_for "$method" --method "$method"
done

mirror=(--method tools/call --tool-name mirror)
same "${server[@]}" --board main -eGIVEN=1 --advertise-apps -q more "${mirror[@]}" --stored-auth-only
same --format=json "${mirror[@]}" "${server[@]}" -y --board main
same "${mirror[@]}" -qe GIVEN=2 -- "${server[@]}" --strict --load --cli
same "${server[@]}" --output x -- "${mirror[@]}" --tool-args-json '{"text":"1"}' --connect-timeout 0
same "${server[@]}" "${mirror[@]}" --tool-arg text='"a b"' count=2 maybe=null other=[1] --metadata a=1 b=x --tool-metadata b=2
same "${server[@]}" --method tools/list --app-info
same "${server[@]}" --app-info --method tools/call --tool-name show_board --format json
same "${server[@]}" --method tools/call --tool-name show_board --format json --output out
same_with 2 "${server[@]}" "${mirror[@]}" --app-info
same_with 1 "${server[@]}" --method tools/call --tool-name absent --app-info
same "${server[@]}" --method tools/list --strict --format json
same_with 6 "${server[@]}" loose --strict --method tools/list --format json
same_with 6 "${server[@]}" loose --method tools/list --strict --output out
same "${server[@]}" "${mirror[@]}" --output out --output-format raw
same "${server[@]}" --method resources/read --uri file://logo --output out --output-format raw --format json
same "${server[@]}" slow:tools/call "${mirror[@]}" --connect-timeout 3000
same_with 1 "${server[@]}" slow:initialize --method initialize --connect-timeout 500
same_with 1 "${server[@]}" "${mirror[@]}" --protocol-era modern
same_with 1 "$binary" serve --era modern --method tools/list --protocol-era legacy
printf '{"mcpServers": {"one": {"command": "node", "args": ["%s"], "metadata": {"a": 1}}}}' "${server[1]}" >config.json
same --config config.json --server one --cwd . -e GIVEN=3 "${mirror[@]}" --metadata b=2

# Two load summaries must have the same members, and the same values but for times and rates.
untimed='const timed = /^(elapsedMs|\w*[tT]hroughput|achievedRate|plannedStarts|droppedSlots|min|mean|p\d+|max)$/;
  console.log(JSON.stringify(JSON.parse(fs.readFileSync(0)), (name, value) => (timed.test(name) ? "timed" : value), 1))'
summarize() {
  local status=0
  "$@" >stdout 2>stderr || status=$?
  node -e "$untimed" <stdout
  echo "exit $status"
}
same_load() {
  summarize mcp-inspector --cli "${@:2}" --load >theirs
  summarize "$binary" inspect --cli "${@:2}" --load >ours
  if [ "$(tail -n 1 theirs)" = "exit $1" ] && diff theirs ours; then pass; else fail "${*:2} --load"; fi
}
same_load 0 "${server[@]}" "${mirror[@]}" --load-requests 30 --load-concurrency 3 --load-max-p99 60000
same_load 0 "${server[@]}" "${mirror[@]}" --load-requests 10 --load-duration 60 --load-rate 50 --format json
same_load 10 "${server[@]}" "${mirror[@]}" --load-requests 5 --load-min-throughput 10000000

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
same mcp-server-everything stdio --method logging/setLevel --log-level error
for era in legacy modern; do
  same context7-mcp -e OTEL_SDK_DISABLED=true --method tools/list --protocol-era "$era"
done
finish
