TARGET_DIR := $(or $(CARGO_TARGET_DIR),target)
MODULE := annotated-policy.wasm
SOURCES := Cargo.toml Cargo.lock build.rs .cargo/config.toml $(shell find src presets xtask -type f)

# ring makes RSA faster, and needs clang and llvm-ar to build for Wasm. Without them the module is pure Rust.
RING ?= $(shell clang --print-targets 2>/dev/null | grep -q wasm32 && command -v llvm-ar >/dev/null && echo --features ring)
# Memory that is there from the start costs nothing until it is touched, while growing costs a system call.
LINK := -C link-arg=--initial-memory=4194304

$(MODULE): $(SOURCES) policy-metadata.yml
	@rustup target list --installed | grep -qx wasm32-wasip1 || rustup target add wasm32-wasip1
	cargo rustc --locked --lib --crate-type cdylib --profile module --target wasm32-wasip1 $(RING) -- $(LINK)
	cargo run --locked --quiet -p xtask --bin annotate -- $(TARGET_DIR)/wasm32-wasip1/module/pki_contract.wasm policy-metadata.yml $@
