#!/usr/bin/env bash
# Gives each report format to a real reader: formats.sh BINARY
# The reports and screenshots stay in target/real/formats/out.
set -euo pipefail

binary=$(realpath "$1")
# shellcheck source=tests/real/support/common.sh
. "$(dirname "$0")/support/common.sh"
need_programs chromium npm
need_node "$cache/node22"
# The SARIF package is here for its copy of the schema.
need_packages "$cache/formats" playwright-core@1.66.1 axe-core@4.14.1 markdown-it@14.4.1 \
  ajv@8.17.1 ajv-formats@3.0.1 @microsoft/sarif-multitool-linux@5.7.0
cp "$here"/formats/*.mjs "$cache/formats"
junitparser=$cache/formats/venv/bin/junitparser
need_python_package "$cache/formats/venv" junitparser==5.0.3

out=$cache/formats/out
rm -rf "$out"
mkdir -p "$out/home"
cp "$here/formats/server.mjs" "$out"
cd "$out"
cat >mcp.json <<JSON
{
  "mcpServers": {
    "echo": {"command": "$binary", "args": ["serve"]},
    "tides": {"command": "node", "args": ["$out/server.mjs", "unportable"]},
    "notes": {"command": "$binary", "args": ["serve", "--fault", "crash"], "evn": {"ECHO_LANGUAGE": "en"}},
    "<img src=x>": {"command": "node", "args": ["$out/server.mjs", "markup"]}
  }
}
JSON

# exits STATUS COMMAND...
exits() {
  local status=0
  "${@:2}" </dev/null || status=$?
  [ "$status" -eq "$1" ]
}

# report NAME STATUS COMMAND OPTION...: one check, written in every format, and each format read back.
report() {
  local name=$1 status=$2 command=$3
  shift 3
  confirm "$name: $command" exits "$status" env HOME="$out/home" "$binary" "$command" --format "html=$name.html" \
    --format "markdown=$name.md" --format "junit=$name.xml" --format "sarif=$name.sarif" --format "json=$name.json" "$@"
  confirm "$name: JUnit parses" "$junitparser" merge "$name.xml" merged.xml
  confirm "$name: JUnit's outcome" exits "$status" "$junitparser" verify "$name.xml"
  confirm "$name: JSON, SARIF and Markdown" node ../documents.mjs "$name"
  confirm "$name: HTML" node ../page.mjs "$name" "$(command -v chromium)"
}

"$binary" schema >schema.json
report accepted 0 check --echo -- "$binary" serve
report noise 1 check -- "$binary" serve --fault stdout-noise
report markup 1 check -- node server.mjs markup
report config 1 check --config "$out/mcp.json" --client claude-desktop
report conform 1 conform -- "$binary" serve --fault bad-schema

finish
