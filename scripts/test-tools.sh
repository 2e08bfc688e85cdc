#!/usr/bin/env bash
# Runs the tests that need other programs, and names those that cannot run here.
# Such a test is marked `#[ignore = "needs helm and kwctl"]`. The arguments are the `cargo test` command.
set -euo pipefail

programs=(docker-registry etcd helm kube-apiserver kubectl kwctl opa oras policy-server valgrind)
ignored=$("$@" --test tools | sed -n 's/^test \(.*\) \.\.\. ignored, /\1 /p')

options=(--ignored --exact --nocapture)
notes=()
while read -r test reason; do
  for program in "${programs[@]}"; do
    if [[ ${reason%%:*} == *"$program"* ]] && ! command -v "$program" >/dev/null; then
      options+=(--skip "$test")
      notes+=("SKIPPED: $test, because $program is not on PATH")
      break
    fi
  done
done <<<"$ignored"

"$@" --tests --no-fail-fast -- "${options[@]}"
if ((${#notes[@]})); then printf '%s\n' "${notes[@]}"; fi
