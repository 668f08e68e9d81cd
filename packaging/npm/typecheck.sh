#!/usr/bin/env bash
# Type-checks the launcher against its JSDoc annotations.
set -euo pipefail
cd "$(dirname "$0")/../.."
tools=${CARGO_TARGET_DIR:-$PWD/target}/typecheck
npm install --silent --no-audit --no-fund --prefix "$tools" typescript@5.9.3 @types/node@20.19.0
"$tools/node_modules/.bin/tsc" --noEmit --allowJs --checkJs --strict --skipLibCheck --target es2022 --module node16 \
  --typeRoots "$tools/node_modules/@types" packaging/npm/mcptriage.js
