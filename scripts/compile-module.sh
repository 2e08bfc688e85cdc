#!/usr/bin/env bash
# Compiles the core for Kubewarden, to the same bytes in any folder and for any user.
# The arguments go to `cargo rustc`.
set -euo pipefail
cd "$(dirname "$0")/.."

# Panic messages hold source paths. The checkout's are relative already.
dependencies=${CARGO_HOME:-$HOME/.cargo}/registry/src
standard_library=$(rustc --print sysroot)/lib/rustlib/src/rust
compiler=$(rustc --version --verbose | sed -n 's/^commit-hash: //p')
remap="'--remap-path-prefix=$dependencies=/cargo', '--remap-path-prefix=$standard_library=/rustc/$compiler'"

# Memory that is there from the start costs nothing until it is touched, while growing costs a system call.
# 2 MiB is what one of the kernel's page tables covers.
memory="'-Clink-arg=--initial-memory=2097152'"

# Either variable would replace these flags and those in .cargo/config.toml.
unset RUSTFLAGS CARGO_ENCODED_RUSTFLAGS
exec cargo rustc --locked --lib --profile module --target wasm32-wasip1 \
  --config "target.wasm32-wasip1.rustflags = [$remap, $memory]" "$@"
