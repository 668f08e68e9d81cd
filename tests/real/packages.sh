#!/usr/bin/env bash
# Installs the crate, a git URL, the wheel and the npm packages outside the checkout, and runs the README's
# diagnosis with each. The builds are unoptimised and share one folder of dependencies, which keeps this short.
set -euo pipefail

# shellcheck source=tests/real/support/common.sh
. "$(dirname "$0")/support/common.sh"
root=$(realpath "$here/../..")
need_programs npm
tools=$cache/maturin
need_python_package "$tools" 'maturin>=1.8,<2'
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CARGO_TARGET_DIR=$cache/packages
cd "$work"

cargo package --quiet --locked --allow-dirty --no-verify --manifest-path "$root/Cargo.toml"
tar xzmf "$CARGO_TARGET_DIR"/package/mcptriage-*.crate
cargo install --quiet --locked --debug --path mcptriage-*/ --root crate
git clone --quiet "$root" clone
git -C clone checkout --quiet -B packaged
CARGO_NET_GIT_FETCH_WITH_CLI=true cargo install --quiet --locked --debug --git "file://$work/clone" --root git mcptriage

PATH=$tools/bin:$PATH PROFILE=dev "$root/packaging/build.sh" dist --quiet >/dev/null
python3 -m venv wheel
wheel/bin/pip install --quiet --disable-pip-version-check --no-index dist/*.whl
npm install --silent --offline --global --prefix npm ./dist/*.tgz

diagnoses() {
  local report status=0
  report=$(PATH=$work/$1/bin:$PATH mcptriage check -- mcptriage serve --fault stdout-noise </dev/null) || status=$?
  [[ $status = 1 && $report == *"error[stdout-noise]"*"fix (proven)"* ]]
}
for install in crate git wheel npm; do
  confirm "$install installs the command" test -x "$install/bin/mcptriage"
  confirm "$install diagnoses" diagnoses "$install"
done
for share in wheel/share npm/lib/node_modules/mcptriage/share; do
  confirm "$share has the man pages" test -s "$share/man/man1/mcptriage-check.1"
  confirm "$share has the completions" test -s "$share/bash-completion/completions/mcptriage"
done
finish
