#!/usr/bin/env bash
# Runs the tests that need other programs, and names those that cannot run here.
# Such a test is marked `#[ignore = "needs helm and kwctl"]`. The arguments are the `cargo test` command.
set -euo pipefail

programs=(docker-registry etcd go helm kube-apiserver kubectl kustomize kwctl opa oras policy-server unshare valgrind)
# The harness gives a reason only as it passes over a test, so this names the ignored ones without running them.
mapfile -t tests < <("$@" --tests -- --list --ignored | sed -n 's/: test$//p')
ignored=$("$@" --tests -- --exact "${tests[@]}" | sed -n 's/^test \(.*\) \.\.\. ignored, /\1 /p')

options=(--ignored --exact --nocapture)
notes=()
while read -r test reason; do
  for program in "${programs[@]}"; do
    if [[ " ${reason%%:*} " == *" $program"[\ ,]* ]] && ! command -v "$program" >/dev/null; then
      options+=(--skip "$test")
      notes+=("SKIPPED: $test, because $program is not on PATH")
      break
    fi
  done
done <<<"$ignored"

"$@" --tests --no-fail-fast -- "${options[@]}"
if ((${#notes[@]})); then printf '%s\n' "${notes[@]}"; fi
