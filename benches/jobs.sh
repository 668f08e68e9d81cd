#!/usr/bin/env bash
# jobs.sh BINARY CONFIG: times a config's servers side by side against one at a time. Needs hyperfine.
set -euo pipefail
hyperfine --shell=none --ignore-failure --warmup 1 --runs 3 --parameter-list jobs ',--jobs 1' "$1 check --config $2 {jobs}"
