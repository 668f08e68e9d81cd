# shellcheck shell=bash disable=SC2034
# What every script in the folder above sources: its folders, the installers, and the count of passes and failures.

here=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
cache=$(realpath -m "$here/../../target/real")
# shellcheck source=tests/real/support/install.sh
. "$here/support/install.sh"

passed=0
failed=0

pass() {
  passed=$((passed + 1))
}

# fail DESCRIPTION [FILE...]: the files are printed after the description.
fail() {
  failed=$((failed + 1))
  echo "FAILED: $1"
  [ $# -eq 1 ] || cat "${@:2}"
}

# confirm DESCRIPTION COMMAND...: the command must succeed. Its output is printed only if it does not.
confirm() {
  local output
  if output=$("${@:2}" 2>&1); then
    pass
  else
    fail "$1${output:+$'\n'$output}"
  fi
}

# expect DESCRIPTION EXPECTED GOT [FILE...]: the two must be equal. The files are printed if they are not.
expect() {
  if [ "$3" = "$2" ]; then
    pass
  else
    fail "$1: expected '$2', got '$3'" "${@:4}"
  fi
}

# Prints the count. It fails if a test failed, or if none ran.
finish() {
  echo "$passed passed, $failed failed"
  [ "$failed" -eq 0 ] && [ "$passed" -gt 0 ]
}

# wait_for FILE PATTERN: waits up to a minute for a line that matches.
wait_for() {
  for _ in $(seq 600); do
    if grep -qs "$2" "$1"; then return; fi
    sleep 0.1
  done
  echo "$1 never said '$2':"
  cat "$1"
  return 1
}

# outcome CONDITION: reads a JSON report, and prints 'VERDICT [CODE[!]]...' for its first server.
# The codes are those of the findings that meet the jq condition, with `!` for a proven fix.
outcome() {
  jq -r ".servers[0] | [.verdict, (.findings[] | select($1) | .code + if .fix.proven then \"!\" else \"\" end)] | join(\" \")"
}
