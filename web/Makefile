TARGET_DIR := $(or $(CARGO_TARGET_DIR),../target)

.PHONY: build test

build:
	@rustup target list --installed | grep -qx wasm32-unknown-unknown || rustup target add wasm32-unknown-unknown
	cargo build --locked -p pki-contract-web --release --target wasm32-unknown-unknown
	mkdir -p dist
	cargo run --locked --quiet -p xtask --features web --bin bundle-web -- \
		$(TARGET_DIR)/wasm32-unknown-unknown/release/pki_contract_web.wasm dist ../examples/manifests.yaml
	cp index.html page.js page.css dist/

test: build
	npm ci --no-audit --no-fund
	npm test
