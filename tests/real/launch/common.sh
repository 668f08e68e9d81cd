# shellcheck shell=bash disable=SC2034
# What the scripts that test launches share: a throwaway home and working directory, and `expect_launch`.

binary=$(realpath "$1")
# shellcheck source=tests/real/support/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../support/common.sh"
need_programs jq npm
python=$(python3 -c 'import sys; print(sys.executable)')
need_python_package "$cache/uv" uv==0.14.0

work=$(realpath "$(mktemp -d)")
started=()
trap 'kill "${started[@]}" 2>/dev/null || true; chmod -R u+w "$work"; rm -rf "$work"' EXIT
mkdir "$work/home" "$work/bin"
ln -s "$cache/uv/bin/uv" "$cache/uv/bin/uvx" "$work/bin"
ln -s "$python" "$work/bin/python3"
export HOME=$work/home PATH=$work/bin:$PATH UV_PYTHON=$python npm_config_update_notifier=false npm_config_audit=false
cd "$work" || exit

# The last lines of a script that has got through its start-up: they hand over to a correct server.
serve_js="import('node:child_process').then(({ spawn }) => spawn('$binary', ['serve'], { stdio: 'inherit' }));"
serve_py="import os; os.execv('$binary', ['mcptriage', 'serve'])"

# write FILE LINE...
write() {
  mkdir -p "$(dirname "$1")"
  printf '%s\n' "${@:2}" >"$1"
}

# expect_launch 'VERDICT [CODE[!]]...' TEXT ARGUMENT...: the findings of the launch layer, with `!` for a proven fix,
# and a piece of text that one of them must have.
expect_launch() {
  local expected=$1 text=$2 report got
  shift 2
  report=$("$binary" check --format json "$@" </dev/null | jq '.servers[0] | .findings |= map(select(.layer == "launch" and .code != "launch-approximate"))') || true
  got=$(jq -r '[.verdict, (.findings[] | .code + if .fix.proven then "!" else "" end)] | join(" ")' <<<"$report")
  report=$(jq -r '.findings[] | .message, .evidence[], .fix.summary' <<<"$report")
  [ -z "${SHOW-}" ] || printf '\n$ %s\n%s\n%s\n' "$*" "$got" "$report"
  [[ $report == *"$text"* ]] || got="$got, without '$text'"
  confirm "$*: expected '$expected', got '$got'"$'\n'"$report" [ "$got" = "$expected" ]
}

# expect_as_client 'VERDICT [CODE[!]]...' TEXT ENTRY: the same for an entry in Claude Desktop's config.
expect_as_client() {
  write config.json "{\"mcpServers\": {\"notes\": $3}}"
  expect_launch "$1" "$2" --config config.json --client claude-desktop
}

# Prints how many requests the registry on loopback has had.
requests() { grep -c 'GET ' registry.log || true; }
