# docs/development.md describes the targets.

TARGET_DIR := $(or $(CARGO_TARGET_DIR),target)
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
TOOLCHAIN := $(shell sed -n 's/^channel = "\(.*\)"/\1/p' rust-toolchain.toml)
MODULE := annotated-policy.wasm
SOURCES := Cargo.toml Cargo.lock build.rs rust-toolchain.toml .cargo/config.toml policy-metadata.yml \
	scripts/compile-module.sh xtask/src/bin/annotate.rs $(shell find src presets -type f)
FUZZ_SECONDS ?= 600

# The linker otherwise pads every call and address in the module to five bytes.
COMPACT := -C link-arg=--compress-relocations
# Less inlining makes the module a tenth smaller, which keeps it under 2 MiB, for 1% more instructions on a new leaf.
COMPACT += -C llvm-args=-inline-threshold=60 -C llvm-args=-inlinehint-threshold=225
# Lints while it compiles. `cargo clippy` would go through every dependency a second time.
CLIPPY := RUSTC_WORKSPACE_WRAPPER=clippy-driver CLIPPY_ARGS=-Dwarnings
# Always the whole workspace: with fewer packages Cargo picks other features, and compiles dependencies again.
CARGO_TEST := $(CLIPPY) cargo test --locked --workspace
BIN := $(TARGET_DIR)/debug

# Cargo picks its own number of jobs, whatever -j make has.
unexport MAKEFLAGS MFLAGS
SIDE_BY_SIDE = $(MAKE) --no-print-directory -j2

need = for program in $(1); do command -v $$program >/dev/null || { echo "error: $@ needs $$program on PATH" >&2; exit 1; }; done

.PHONY: toolchain runner workspace build run lint test test-rules test-module test-tools test-install web test-web \
	deny bench soak fuzz push generated
.DELETE_ON_ERROR:

$(MODULE): $(SOURCES) | toolchain
	scripts/compile-module.sh --crate-type cdylib -- $(COMPACT)
	cargo run --locked --quiet -p xtask --bin annotate -- $(TARGET_DIR)/wasm32-wasip1/module/pki_contract.wasm policy-metadata.yml $@

toolchain:
	@$(call need,rustup cc)
	@rustc --version >/dev/null 2>&1 || rustup toolchain install $(TOOLCHAIN) --profile minimal --no-self-update
	@rustup target list --installed | grep -qx wasm32-wasip1 || rustup target add wasm32-wasip1
	@{ cargo clippy --version && cargo fmt --version; } >/dev/null 2>&1 || rustup component add clippy rustfmt

# At low priority it fills the minute in which the module links on one core.
runner: toolchain
	nice cargo build --locked -p pki-contract-runner

run:
	@$(SIDE_BY_SIDE) -s $(MODULE) runner
	@$(BIN)/run "$(REQUEST)" "$(SETTINGS)"

workspace: toolchain
	$(CLIPPY) cargo build --locked --workspace --lib --bins --tests

build:
	@$(SIDE_BY_SIDE) $(MODULE) workspace

lint: build
	cargo fmt --all --check
	$(CLIPPY) scripts/compile-module.sh --crate-type rlib -- -C opt-level=0
	@if command -v shellcheck >/dev/null; then shellcheck .ci/run scripts/*.sh; else echo "SKIPPED: shellcheck is not on PATH"; fi

test: lint
	$(CARGO_TEST) --no-fail-fast

test-rules: toolchain
	cargo test --locked -p pki-contract-e2e --test rules -- $(FILTER)

test-module: $(MODULE)
	cargo test --locked -p pki-contract-e2e --test module -- $(FILTER)

# Every test that needs another program, if that program is on PATH.
test-tools: build
	scripts/test-tools.sh env $(CARGO_TEST)

# One file of e2e/tests/tools, as in `make test-chart`.
test-%: e2e/tests/tools/%.rs build
	$(CARGO_TEST) --test tools -- --ignored --nocapture $*::

test-install: toolchain
	scripts/test-install.sh

web: toolchain
	$(MAKE) -C web

test-web: toolchain
	$(MAKE) -C web test

deny:
	@$(call need,cargo-deny)
	cargo deny --locked --workspace check licenses bans sources

# `make bench PARTS="latency cli"` runs only those parts.
bench: $(MODULE)
	$(if $(filter cli,$(or $(PARTS),cli)),cargo build --locked --release -p pki-contract-cli)
	cargo run --locked --release -p pki-contract-e2e --bin bench -- $(PARTS)

soak: $(MODULE)
	@$(call need,policy-server)
	cargo run --locked --release -p pki-contract-e2e --bin soak

# Sanitizers need a nightly toolchain. Debug assertions catch overflow instead.
fuzz: workspace
	@command -v cargo-fuzz >/dev/null || cargo install --locked cargo-fuzz
	$(BIN)/seed fuzz/corpus
	for target in change detector pem validate; do \
		cargo fuzz run --features libfuzzer --sanitizer none --debug-assertions $$target -- \
			-max_total_time=$(FUZZ_SECONDS) -timeout=10 -max_len=16384 || exit 1; \
	done

push: $(MODULE)
	@test -n "$(REGISTRY)" || { echo "error: give the registry, as in make push REGISTRY=registry.example/team" >&2; exit 1; }
	@$(call need,oras)
	mkdir -p $(TARGET_DIR) && printf '{}' > $(TARGET_DIR)/oci-config.json
	oras push $(ORAS_FLAGS) $(REGISTRY)/pki-contract:v$(VERSION) --disable-path-validation \
		--config $(TARGET_DIR)/oci-config.json:application/vnd.wasm.config.v1+json \
		$(MODULE):application/vnd.wasm.content.layer.v1+wasm

# The files that are derived from others. Tests fail when one is out of date. One thread, since the
# chart's plan is made from the metadata.
generated:
	@$(call need,helm)
	UPDATE_GENERATED=1 cargo test --locked -p pki-contract -p pki-contract-web --lib the_generated -- --test-threads=1
	UPDATE_RULE_PAGES=1 cargo test --locked -p pki-contract-e2e --test cli the_rule_pages_are_current
	helm template pki-contract deploy/chart > deploy/pki-contract.yaml
