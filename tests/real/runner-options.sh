#!/usr/bin/env bash
# Holds the table of package runners to the real ones: runner-options.sh BINARY
# Each option in a runner's help must be read as the runner reads it, and no held download may reach the registry.
# The runners get a network of their own, with nothing in it but a registry that has no packages.
set -euo pipefail
script=$(realpath "$0")
tools=$(realpath -m "$(dirname "$script")/../../target/real/runners")
if [ -z "${ISOLATED-}" ]; then
  # shellcheck source=tests/real/support/install.sh
  . "$(dirname "$script")/support/install.sh"
  need_programs npm
  command -v ip >/dev/null || need_programs iproute2
  need_node "$tools/node"
  need_packages "$tools/js" npm@12.2.3 pnpm@12.31.0 @yarnpkg/cli-dist@4.19.0 bun@1.4.5 \
    "@deno/linux-$(node -p process.arch)-glibc@2.9.10"
  binary=$(realpath "$1")
  # Run by itself, this only installs what it needs.
  bash "$(dirname "$script")/launch/common.sh" "$binary"
  need_python_package "$tools/../uv" pipx==1.22.0
  exec unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' sh \
    env -i ISOLATED=1 PATH="$PATH" SHOW="${SHOW-}" bash "$script" "$binary"
fi
# shellcheck source=tests/real/launch/common.sh
. "$(dirname "$script")/launch/common.sh"

modules=$tools/js/node_modules
# link NAME FILE...: the first file is the program.
link() { ln -s "$2" "bin/$1"; }
link npm "$modules/npm/bin/npm-cli.js"
link npx "$modules/npm/bin/npx-cli.js"
link pnpm "$modules"/@pnpm/exe.*/pnpm
link yarn "$modules/@yarnpkg/cli-dist/bin/yarn.js"
link bun "$modules"/@oven/*/bin/bun
link bunx bun
link deno "$modules"/@deno/*/deno
link pipx "$cache/uv/bin/pipx"
export NO_COLOR=1 DO_NOT_TRACK=1 DENO_NO_UPDATE_CHECK=1 YARN_ENABLE_TELEMETRY=0

# Turns help into a line for each spelling of an option: `--name`, or `--name ./value`.
options_in_help() {
  sed -nE 's/^ {1,6}(-[^ ].*)/\1/p' | sed -E 's/  .*//; s/\[=[^]]*\]//; s/\{[^}]*\}/CHOICE/; s/\.\.\.//g; s/, ?-/,-/g' |
    awk '{ value = / / ? " ./value" : ""; n = split($0, names, ",")
           for (i = 1; i <= n; i++) { sub(/ .*/, "", names[i]); print names[i] value } }' | sort -u
}

npm_options() {
  # shellcheck disable=SC2016
  node -e '
    const { definitions, shorthands } = require(process.argv[1] + "/npm/node_modules/@npmcli/config/lib/definitions");
    const value = (name) => (definitions[name] && ![definitions[name].type].flat().includes(Boolean) ? " ./value" : "");
    for (const name in definitions) console.log(`--${name}${value(name)}`);
    for (const [name, full] of Object.entries(shorthands)) console.log(`-${name}${full[1] ? "" : value(full[0].slice(2))}`);
  ' "$modules"
}

# Stand-ins that fail as a runner with an empty cache does, so that the report names the package that was read.
for name in npx npm pnpm yarn bunx deno uvx uv pipx; do
  write "stand-ins/$name" '#!/bin/sh' 'echo "npm error code ENOTCACHED" >&2' 'exit 1'
  chmod +x "stand-ins/$name"
done

# reads_options COMMAND PACKAGE NAMING: each option on stdin, put between the two, leaves the package in sight.
# NAMING matches the options whose value is itself a package.
reads_options() {
  local count misread
  grep -vE "^($3) " | jq -Rn --arg command "$work/stand-ins/$1" --arg package "$2" '{mcpServers: [inputs | {key: ., value: (
    "\($command) \(.) \($package) argument" | split(" ") | {command: .[0], args: .[1:]})}] | from_entries}' >options.json
  "$binary" check --quick --format json --config options.json --client cursor >report.json </dev/null || true
  count=$(jq '.servers | length' report.json)
  misread=$(jq -r --arg package "$2" '.servers[] | select(any(.findings[];
    (.message | endswith("version of `\($package)`")) and (.evidence | all(contains("known option") | not))) | not) | .name' report.json)
  echo "$1: $count options"
  confirm "$1 lists its options" [ "${count:-0}" -gt 1 ]
  confirm "$1 is misread with: $misread" [ -z "$misread" ]
}

reads_options npx notes --package < <(npm_options | grep -vx -e -p -e -n)
reads_options 'npm exec' notes --package < <(npm_options)
reads_options 'pnpm dlx' notes --package < <(pnpm dlx --help | options_in_help)
reads_options 'yarn dlx' notes '--package|-p' < <(yarn dlx --help | options_in_help)
reads_options bunx notes '--package|-p' < <(bunx --help 2>&1 | options_in_help)
reads_options 'deno x' notes '--package|-p' < <(deno x --help | grep -v ' | ' | options_in_help)
reads_options 'deno run' npm:notes none < <(deno run --help | grep -v ' | ' | options_in_help)
reads_options 'deno serve' npm:notes none < <(deno serve --help | grep -v ' | ' | options_in_help)
reads_options uvx notes '--from|--with-requirements' < <(uvx --help | options_in_help)
reads_options 'uv run' http://localhost/notes.py --with-requirements < <(uv run --help | options_in_help)
reads_options 'pipx run' notes --spec < <(pipx run --help | sed -n '/^options/,$p' | options_in_help)

mkdir registry
python3 -u -m http.server --bind 127.0.0.1 --directory registry 4873 >registry.log 2>&1 &
started+=($!)
wait_for registry.log port
registry=http://127.0.0.1:4873
export npm_config_registry=$registry pnpm_config_registry=$registry NPM_CONFIG_REGISTRY=$registry JSR_URL=$registry \
  YARN_NPM_REGISTRY_SERVER=$registry YARN_UNSAFE_HTTP_WHITELIST=127.0.0.1 UV_DEFAULT_INDEX=$registry/simple \
  PIP_INDEX_URL=$registry/simple
write inline.py '# /// script' '# dependencies = ["notes"]' '# ///'

# Each of these asks the registry when it may, and so would download.
while read -ra command; do
  before=$(requests)
  expect_launch 'stopped unpinned-install' --allow-install -- "${command[@]}"
  confirm "${command[*]} is kept from the registry" [ "$(requests)" = "$before" ]
  "$binary" check --quick --allow-install -- "${command[@]}" >/dev/null </dev/null || true
  confirm "${command[*]} reaches the registry with consent" [ "$(requests)" != "$before" ]
done <<EOF
npx -yf notes
npx -y --no-offline notes
npx -y --allow-git=all git+$registry/notes.git
npm exec --yes a@1.0.0 --package notes
env npm_config_offline=false npx -y notes
npm create -y notes
npx -y --@acme:registry=$registry @acme/notes
pnpm create notes
pnpm add notes
pnpm dlx notes
pnpm dlx --config.offline=false notes
pnpm dlx $registry/notes.tgz
yarn dlx notes
bun add notes
bun x -y notes
timeout 60 bunx notes
deno -A npm:notes
deno serve $registry/notes.ts
deno x -y notes
deno x -y jsr:@acme/notes
uvx --no-offline notes
uvx --refresh notes
uv pip install --target packages notes
uvx --from git+$registry/notes.git notes
env -u UV_OFFLINE uvx notes
uv run inline.py
uv run $registry/notes.py
pipx run --no-cache notes
pipx run $registry/notes.py
EOF

finish
