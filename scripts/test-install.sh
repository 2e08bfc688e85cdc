#!/usr/bin/env bash
# Installs the command line from a path, from git (the last commit) and from its package, and runs
# each outside the checkout.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}/install

check_install() {
  local name=$1 status=0
  shift
  cargo install --debug --root "$scratch/$name" "$@"
  "$scratch/$name/bin/pki-contract" check - <"$root/examples/kafka-ca-key.json" >"$scratch/out" || status=$?
  if [[ $status != 1 ]] || ! grep -q 'exposed-key' "$scratch/out"; then
    echo "error: the install from $name does not find the leak" >&2
    exit 1
  fi
  echo "ok: installed from $name"
}

cargo package --locked --allow-dirty --no-verify --manifest-path "$root/Cargo.toml" -p pki-contract -p pki-contract-cli
cd "$scratch"
check_install path --locked --path "$root/cli"
check_install git --locked --git "file://$root" pki-contract-cli

# Until the core is on a registry, the package finds it through a patch.
version=$(sed -n 's/^version = "\(.*\)"/\1/p' "$root/Cargo.toml")
for crate in pki-contract pki-contract-cli; do
  tar -xzf "$CARGO_TARGET_DIR/package/$crate-$version.crate"
done
check_install package --path "pki-contract-cli-$version" --config "patch.crates-io.pki-contract.path='$scratch/pki-contract-$version'"
