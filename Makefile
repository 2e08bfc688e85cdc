TARGET_DIR := $(or $(CARGO_TARGET_DIR),target)
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
MODULE := annotated-policy.wasm
SOURCES := Cargo.toml Cargo.lock build.rs .cargo/config.toml $(shell find src presets xtask -type f)
E2E := --locked -p pki-contract-e2e
TOOL_TESTS := cargo test $(E2E) --test tools -- --ignored --nocapture
FUZZ_SECONDS ?= 600

# ring makes RSA faster, and needs clang and llvm-ar to build for Wasm. Without them the module is pure Rust.
RING ?= $(shell clang --print-targets 2>/dev/null | grep -q wasm32 && command -v llvm-ar >/dev/null && echo --features ring)
# Memory that is there from the start costs nothing until it is touched, while growing costs a system call.
LINK := -C link-arg=--initial-memory=4194304

target = rustup target list --installed | grep -qx $(1) || rustup target add $(1)
need = for program in $(1); do command -v $$program >/dev/null || { echo "error: $@ needs $$program on PATH" >&2; exit 1; }; done

.PHONY: run test lint test-module test-chart test-kwctl test-oci test-oci-roundtrip test-scope test-cluster \
	test-install web test-web bench soak fuzz push generated

$(MODULE): $(SOURCES) policy-metadata.yml
	@$(call target,wasm32-wasip1)
	cargo rustc --locked --lib --crate-type cdylib --profile module --target wasm32-wasip1 $(RING) -- $(LINK)
	cargo run --locked --quiet -p xtask --bin annotate -- $(TARGET_DIR)/wasm32-wasip1/module/pki_contract.wasm policy-metadata.yml $@

run: $(MODULE)
	@cargo run $(E2E) --features wasm --bin run -- "$(REQUEST)" "$(SETTINGS)"

test: lint $(MODULE)
	cargo test --locked -p pki-contract
	cargo build --locked -p pki-contract-cli
	cargo test $(E2E) --features wasm --tests

lint:
	@cargo clippy --version >/dev/null 2>&1 && cargo fmt --version >/dev/null 2>&1 || rustup component add clippy rustfmt
	@$(call target,wasm32-wasip1)
	cargo fmt --all --check
	cargo fmt --manifest-path fuzz/Cargo.toml --check
	cargo clippy --locked --workspace --all-targets --features xtask/web -- -D warnings
	cargo clippy --locked --target wasm32-wasip1 $(RING) -- -D warnings
	@if command -v shellcheck >/dev/null; then shellcheck .ci/run scripts/*.sh; else echo "SKIPPED: shellcheck is not on PATH"; fi

test-module: $(MODULE)
	cargo test $(E2E) --features wasm --test module

test-chart: $(MODULE)
	@$(call need,helm)
	$(TOOL_TESTS) chart::

test-kwctl: $(MODULE)
	@$(call need,kwctl helm)
	$(TOOL_TESTS) --test-threads 1 kwctl::

test-oci-roundtrip: $(MODULE)
	@$(call need,docker-registry oras)
	$(TOOL_TESTS) oci::the_same_bytes

test-oci: $(MODULE)
	@$(call need,docker-registry oras kwctl)
	$(TOOL_TESTS) oci::

test-scope: $(MODULE)
	@$(call need,etcd kube-apiserver kubectl helm)
	$(TOOL_TESTS) cluster::scope

test-cluster: $(MODULE)
	@$(call need,etcd kube-apiserver kubectl helm policy-server)
	$(TOOL_TESTS) --test-threads 1 cluster::

test-install:
	scripts/test-install.sh

web:
	$(MAKE) -C web

test-web:
	$(MAKE) -C web test

bench: $(MODULE)
	cargo run $(E2E) --features wasm --bin bench
	cargo build --locked --release -p pki-contract-cli
	cargo run $(E2E) --bin bench-cli -- $(TARGET_DIR)/release/pki-contract

soak: $(MODULE)
	@$(call need,policy-server)
	cargo run $(E2E) --bin soak

# Sanitizers need a nightly toolchain. Debug assertions catch overflow instead.
fuzz:
	@command -v cargo-fuzz >/dev/null || cargo install cargo-fuzz
	cargo run $(E2E) --bin seed -- fuzz/corpus
	for target in detector pem validate; do \
		cargo fuzz run --sanitizer none --debug-assertions $$target -- -max_total_time=$(FUZZ_SECONDS) -timeout=10 -max_len=16384 || exit 1; \
	done

push: $(MODULE)
	@test -n "$(REGISTRY)" || { echo "error: give the registry, as in make push REGISTRY=registry.example/team" >&2; exit 1; }
	@$(call need,oras)
	mkdir -p $(TARGET_DIR) && printf '{}' > $(TARGET_DIR)/oci-config.json
	oras push $(ORAS_FLAGS) $(REGISTRY)/pki-contract:v$(VERSION) --disable-path-validation \
		--config $(TARGET_DIR)/oci-config.json:application/vnd.wasm.config.v1+json \
		$(MODULE):application/vnd.wasm.content.layer.v1+wasm

# The files that are derived from others. Tests fail when one is out of date.
generated:
	@$(call need,helm)
	UPDATE_SCHEMA=1 cargo test --locked -p pki-contract --lib the_json_schema_is_current
	helm template pki-contract deploy/chart > deploy/pki-contract.yaml
	@if command -v kwctl >/dev/null; then kwctl scaffold artifacthub -m policy-metadata.yml -q questions-ui.yml -o artifacthub-pkg.yml; \
	else echo "SKIPPED: artifacthub-pkg.yml, which needs kwctl"; fi
