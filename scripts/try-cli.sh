#!/usr/bin/env bash
# `try-cli.sh PROGRAM` fails unless that build of the command line finds a leak and passes a sound Secret.
set -euo pipefail
examples=$(dirname "$0")/../examples

"$1" check - <"$examples/postgres-trust-anchor.json" >/dev/null
status=0
report=$("$1" check - <"$examples/kafka-ca-key.json") || status=$?
if [[ $status != 1 || $report != *exposed-key* ]]; then
  echo "error: $1 does not find the leak" >&2
  exit 1
fi
echo "ok: $1"
