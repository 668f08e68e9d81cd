#!/usr/bin/env bash
# Checks servers through the real npx and uvx: runners.sh BINARY
# The packages come from a registry on loopback, whose log shows what was downloaded. SHOW=1 prints each finding.
set -euo pipefail
# shellcheck source=tests/real/launch/common.sh
. "$(dirname "$0")/launch/common.sh"

mkdir registry
python3 -u -m http.server --bind 127.0.0.1 --directory registry 0 >registry.log 2>&1 &
started+=($!)
wait_for registry.log port
registry=http://127.0.0.1:$(sed -n 's/.* port \([0-9]*\) .*/\1/p' registry.log)
export npm_config_registry=$registry UV_DEFAULT_INDEX=$registry/simple

# publish_npm NAME MANIFEST_FIELDS LINE...
publish_npm() {
  local manifest
  manifest=$(jq -n "{name: \"$1\", version: \"1.2.3\", type: \"module\", bin: {\"$1\": \"main.js\"}} + $2")
  write package/package.json "$manifest"
  write package/main.js "${@:3}"
  write package/part.js ''
  tar czf "registry/$1.tgz" package
  jq "{name, \"dist-tags\": {latest: .version}, versions: {(.version): (. + {dist: {tarball: \"$registry/$1.tgz\"}})}}" \
    <<<"$manifest" >"registry/$1"
}

# publish_pypi NAME PROGRAM METADATA_LINE LINE...
publish_pypi() {
  local info=$1-1.2.3.dist-info
  write "wheel/$1.py" "${@:4}"
  write "wheel/$info/METADATA" 'Metadata-Version: 2.1' "Name: $1" 'Version: 1.2.3' "$3"
  write "wheel/$info/WHEEL" 'Wheel-Version: 1.0' 'Root-Is-Purelib: true' 'Tag: py3-none-any'
  write "wheel/$info/entry_points.txt" '[console_scripts]' "$2 = $1:main"
  : >"wheel/$info/RECORD"
  mkdir -p "registry/simple/$1"
  (cd wheel && python3 -m zipfile -c "../registry/simple/$1/$1-1.2.3-py3-none-any.whl" "$1.py" "$info")
}

shebang='#!/usr/bin/env node'
publish_npm notes '{}' "$shebang" "import './part.js';" "$serve_js"
publish_npm guarded '{}' "$shebang" "if (import.meta.filename === process.argv[1] || import.meta.url === 'file://' + process.argv[1]) $serve_js"
publish_npm headless '{}' 'var port = 1;' 'var name = process.title.trim();'
publish_npm library '{bin: null}' ''
publish_npm futuristic '{engines: {node: ">=99"}}' "$shebang" '[].toShuffled();'
publish_pypi notes notes '' "def main(): $serve_py"
publish_pypi renamed serve '' "def main(): $serve_py"
publish_pypi futuristic futuristic 'Requires-Python: >=3.99' ''
publish_pypi unbounded unbounded 'Requires-Dist: mcp>=1.30.0,<=2.4.1' \
  'from mcp.server.fastmcp import FastMCP' 'def main(): FastMCP("notes").run()'

# Not cached: the check stops, and the registry hears nothing.
for command in 'npx -y notes' 'npx -y notes@latest' 'npm exec --yes -- notes@^1' 'uvx notes' 'uvx notes@latest' \
  'uv tool run --from notes notes' 'uv run --no-project --with notes notes'; do
  # shellcheck disable=SC2086
  expect_launch 'stopped unpinned-install' --allow-install -- $command
done
expect_launch 'stopped unpinned-install' notes -- sh -c 'cd / && exec npx -y notes'
confirm 'nothing is fetched without permission' [ "$(requests)" = 0 ]

# Allowed, and then cached: the report names the version that worked.
expect_launch 'connected unpinned-install' notes@1.2.3 --allow-install -- npx -y notes
expect_launch 'connected unpinned-install' notes==1.2.3 --allow-install -- uvx notes
before=$(requests)
expect_launch 'connected unpinned-install' 'notes 1.2.3, from the cache' -- npx -y notes
expect_launch 'connected unpinned-install' 'notes 1.2.3, from the cache' -- npx -y notes@latest
expect_launch 'connected unpinned-install' 'notes 1.2.3, from the cache' -- uvx notes
expect_launch 'connected unpinned-install' 'notes 1.2.3, from the cache' -- uvx notes@latest
expect_launch 'connected unpinned-install' 'notes 1.2.3, from the cache' -- npx -y --no-offline notes
expect_launch 'connected unpinned-install' 'notes 1.2.3, from the cache' -- uvx --no-offline --refresh notes
expect_launch 'connected unpinned-install' 'notes 1.2.3, from the cache' -- env -u UV_OFFLINE uvx notes
confirm 'a cached copy runs offline' [ "$(requests)" = "$before" ]

# Pinned or installed: nothing to say.
expect_launch connected '' -- npx -y notes@1.2.3
expect_launch connected '' -- uvx notes==1.2.3
write project/package.json '{}'
npm install --silent --prefix project notes
expect_launch connected '' --cwd project -- npx notes
uv tool install --quiet notes
expect_launch connected '' -- uvx notes

# Names that cannot be run.
expect_launch 'failed package-not-found' 'no package called' --allow-install -- npx -y absent
expect_launch 'failed package-not-found' 'no package called' --allow-install -- uvx absent
expect_launch 'failed package-not-found' 'no version' -- npx -y notes@9.9.9
expect_launch 'failed package-not-found' 'no version' -- uvx notes==9.9.9
expect_launch 'failed package-not-found' 'no program' -- npx -y library@1.2.3
expect_launch 'failed package-not-found' 'uvx --from renamed' -- uvx renamed==1.2.3
expect_launch 'failed command-not-executable' '#!/usr/bin/env node' -- npx -y headless@1.2.3
expect_launch 'failed download-failed' 'cannot reach' --env npm_config_fetch_retries=0 -- npx --registry http://127.0.0.1:1 -y notes@1.0.0

# Packages that start and die.
expect_launch 'failed silent-exit!' 'symbolic link' -- npx -y guarded@1.2.3
expect_launch 'failed runtime-too-old' '>=99' -- npx -y futuristic@1.2.3
expect_launch 'failed runtime-too-old' '3.99' -- uvx futuristic==1.2.3
rm "$HOME"/.npm/_npx/*/node_modules/notes/part.js
expect_launch 'failed package-cache-corrupt' _npx/ -- npx -y notes@1.2.3

# The official SDK comes from PyPI.
unset UV_DEFAULT_INDEX
export UV_INDEX=$registry/simple
expect_launch 'failed dependency-incompatible' 'without a download' -- uvx unbounded==1.2.3
expect_launch 'failed dependency-incompatible!' 'mcp 2.4.1 is installed' --allow-install -- uvx unbounded==1.2.3

finish
