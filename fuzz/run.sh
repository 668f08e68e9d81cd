#!/usr/bin/env bash
# Fuzzes each target in turn, starting from its seeds: run.sh SECONDS [TARGET...]
set -euo pipefail
cd "$(dirname "$0")/.."

seconds=${1:?give the seconds for each target}
shift
targets=("$@")
[ $# -gt 0 ] || read -ra targets <<<"$(cargo fuzz list | xargs)"
for target in "${targets[@]}"; do
  seeds=tests/it/robustness/seeds/$target
  [ "$target" != history ] || seeds=tests/it/analyze/samples
  [ "$target" != test_file ] || seeds=tests/it/test_files/samples
  mkdir -p "fuzz/corpus/$target"
  cargo fuzz run --sanitizer none --codegen-units 16 "$target" "fuzz/corpus/$target" "$seeds" -- -max_total_time="$seconds" -timeout=20
done
