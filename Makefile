TARGET_DIR := $(or $(CARGO_TARGET_DIR),target)
MODULE := annotated-policy.wasm
SOURCES := Cargo.toml Cargo.lock build.rs .cargo/config.toml $(shell find src presets xtask -type f)

$(MODULE): $(SOURCES) policy-metadata.yml
	@rustup target list --installed | grep -qx wasm32-wasip1 || rustup target add wasm32-wasip1
	cargo rustc --locked --lib --crate-type cdylib --profile module --target wasm32-wasip1
	cargo run --locked --quiet -p xtask -- $(TARGET_DIR)/wasm32-wasip1/module/pki_contract.wasm policy-metadata.yml $@
