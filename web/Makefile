TARGET_DIR := $(or $(CARGO_TARGET_DIR),../target)
WASM := $(TARGET_DIR)/wasm32-unknown-unknown/web/pki_contract_web.wasm

.PHONY: build core test cargo cli

build: generated/core.js node_modules
	npm run --silent build

core: $(WASM)

test: build cli
	npm run --silent lint
	PKI_CONTRACT=$(abspath $(TARGET_DIR))/debug/pki-contract npm test

# A test compares the page with the command line.
cli:
	$(MAKE) -C .. workspace

# Cargo knows when the module is out of date, so it is always asked.
$(WASM): cargo
	@rustup target list --installed | grep -qx wasm32-unknown-unknown || rustup target add wasm32-unknown-unknown
	cargo build --locked -p pki-contract-web --profile web --target wasm32-unknown-unknown

generated/core.js: $(WASM) ../xtask/src/bin/bundle-web.rs
	cargo run --locked --quiet -p xtask --features web --bin bundle-web -- $(WASM) generated

node_modules: package.json package-lock.json
	@command -v npm >/dev/null || { echo "error: the page needs npm on PATH" >&2; exit 1; }
	npm ci --no-audit --no-fund
	@touch $@
