# shellcheck shell=bash disable=SC2034
# What runners.sh and runtimes.sh share: a throwaway home and working folder, and `expect`.

binary=$(realpath "$1")
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
cache=$(realpath -m "$here/../../../target/real")
# shellcheck source=tests/real/support/install.sh
. "$here/../support/install.sh"
need_programs jq npm
python3 -c 'import ensurepip' 2>/dev/null || need_programs python3-venv
python=$(python3 -c 'import sys; print(sys.executable)')
if [ ! -x "$cache/uv/bin/uvx" ]; then
  "$python" -m venv "$cache/uv"
  "$cache/uv/bin/python" -m pip install --quiet --disable-pip-version-check uv==0.14.0
fi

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

passed=0 failed=0
# confirm DESCRIPTION COMMAND...
confirm() {
  if "${@:2}"; then
    passed=$((passed + 1))
  else
    failed=$((failed + 1))
    echo "FAILED: $1"
  fi
}

# expect 'VERDICT [CODE[!]]...' TEXT ARGUMENT...: the findings of the launch layer, with `!` for a proven fix,
# and a piece of text that one of them must have.
expect() {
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
  expect "$1" "$2" --config config.json --client claude-desktop
}

# wait_for FILE TEXT
wait_for() {
  for _ in $(seq 200); do
    if grep -qs "$2" "$1"; then return; fi
    sleep 0.1
  done
  echo "$1 never said '$2'"
  exit 1
}

finish() {
  echo "$passed passed, $failed failed"
  [ "$failed" = 0 ]
}
