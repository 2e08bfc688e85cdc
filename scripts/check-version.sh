#!/usr/bin/env bash
# `check-version.sh vX.Y.Z` fails unless the crates, the module's metadata and the chart all have that version,
# and the chart names that module.
set -euo pipefail
cd "$(dirname "$0")/.."
version=${1#v}

expect() {
  tr -d '"' <"$1" | grep -x " *$2" >/dev/null || { echo "error: $1 lacks the line '$2'" >&2; exit 1; }
}
expect Cargo.toml "version = $version"
expect policy-metadata.yml "io.kubewarden.policy.version: $version"
expect deploy/chart/Chart.yaml "version: $version"
expect deploy/chart/Chart.yaml "appVersion: $version"
for file in deploy/chart/values.yaml deploy/pki-contract.yaml; do
  expect "$file" "module: .*:v$version"
done
