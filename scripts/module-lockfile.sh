#!/usr/bin/env bash
# Prints the part of Cargo.lock that the module is built from, for its SBOM. The whole file also has the
# crates of the command line, the page and the tests.
set -euo pipefail
cd "$(dirname "$0")/.."

cargo tree --locked -p pki-contract --target wasm32-wasip1 --edges normal,no-proc-macro --prefix none |
  awk 'NR == FNR { used["\"" $1 "\" \"" substr($2, 2) "\""]; next }
    $1 != "[[package]]" || ($4 " " $7) in used { print $0 "\n" }' - RS= Cargo.lock
