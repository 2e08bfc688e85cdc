#!/usr/bin/env bash
# Builds the command line for this system, tries it, and packs it into dist/.
set -euo pipefail
cd "$(dirname "$0")/.."

version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
system=$(rustc --version --verbose | sed -n 's/^host: //p')
name=pki-contract-v$version-$system
program=pki-contract
if [[ $system == *windows* ]]; then program+=.exe; fi

cargo build --locked --release -p pki-contract-cli
mkdir -p "dist/$name"
cp "${CARGO_TARGET_DIR:-target}/release/$program" LICENSE README.md "dist/$name"
scripts/try-cli.sh "dist/$name/$program"
tar -C dist -czf "dist/$name.tar.gz" "$name"
rm -r "dist/${name:?}"
