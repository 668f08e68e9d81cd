#!/usr/bin/env bash
# build.sh [OUT [MATURIN OPTION...]]: builds this machine's wheel and npm packages into OUT (default: dist).
# Needs cargo, maturin, Node and npm. Publishes nothing.
set -euo pipefail
out=${1:-dist}
mkdir -p "$out"
out=$(cd "$out" && pwd)
shift || true
cd "$(dirname "$0")/.."
profile=${PROFILE:-release}
stage=$(mktemp -d)
trap 'rm -rf "$stage" mcptriage.data' EXIT

cargo build --locked --profile "$profile"
binary=${CARGO_TARGET_DIR:-target}/${profile/dev/debug}/mcptriage
[ -f "$binary.exe" ] && binary=$binary.exe
version=$("$binary" --version | cut -d' ' -f2)

share=mcptriage.data/data/share
mkdir -p "$share"/{bash-completion/completions,zsh/site-functions,fish/vendor_completions.d}
"$binary" completions bash >"$share/bash-completion/completions/mcptriage"
"$binary" completions zsh >"$share/zsh/site-functions/_mcptriage"
"$binary" completions fish >"$share/fish/vendor_completions.d/mcptriage.fish"
"$binary" man "$share/man/man1"

maturin build --profile "$profile" --out "$out" "$@"

# One package holds this platform's binary. The other holds the launcher, and depends on that of each platform.
os=$(node -p process.platform)
cpu=$(node -p process.arch)
mkdir "$stage"/{native,launcher}
cp "$binary" LICENSE-* "$stage/native"
cat >"$stage/native/package.json" <<JSON
{
  "name": "mcptriage-$os-$cpu",
  "version": "$version",
  "description": "The mcptriage binary for $os on $cpu",
  "license": "MIT OR Apache-2.0",
  "os": ["$os"],
  "cpu": ["$cpu"]
}
JSON
cp -R packaging/npm/mcptriage.js README.md LICENSE-* "$share" "$stage/launcher"
sed "s/0\.0\.0/$version/" packaging/npm/package.json >"$stage/launcher/package.json"
for package in native launcher; do
  (cd "$stage/$package" && npm pack --silent --pack-destination "$out")
done
