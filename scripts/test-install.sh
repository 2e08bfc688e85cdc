#!/usr/bin/env bash
# Installs the command line from a git URL (the last commit) and from its packages, and runs each
# outside the checkout. The second fails if a package lacks a file that its code includes.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}/install
version=$(sed -n 's/^version = "\(.*\)"/\1/p' "$root/Cargo.toml")

install_and_try() {
  cargo install --debug --root "$scratch/$1" "${@:2}"
  "$root/scripts/try-cli.sh" "$scratch/$1/bin/pki-contract"
}

cargo package --locked --allow-dirty --no-verify --manifest-path "$root/Cargo.toml" \
  -p pki-contract -p pki-contract-offline -p pki-contract-cli
cd "$scratch"
install_and_try git --locked --git "file://$root" pki-contract-cli

for crate in pki-contract pki-contract-offline pki-contract-cli; do
  tar -xzmf "$CARGO_TARGET_DIR/package/$crate-$version.crate"
done
# Until its two libraries are on a registry, the package finds them through patches.
install_and_try package --path "pki-contract-cli-$version" \
  --config "patch.crates-io.pki-contract.path='$scratch/pki-contract-$version'" \
  --config "patch.crates-io.pki-contract-offline.path='$scratch/pki-contract-offline-$version'"
