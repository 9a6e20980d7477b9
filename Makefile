# `make run` starts the instrument and `make test` runs the tests. Both first install what is missing.
# Pass options with ARGS, as in: make run ARGS="--set osc1.unison=1024 --set osc1.detune=20"

TUTTI := $(or $(CARGO_TARGET_DIR),target)/release/tutti
# Where there is a GPU its tests run too. Elsewhere they are reported as skipped.
HAS_GPU := $(shell nvidia-smi --list-gpus 2>/dev/null | grep -c '^GPU')

.PHONY: run build test lint bench demo setup

run: build
	$(TUTTI) play $(ARGS)

build: setup
	cargo build --release --locked

test: setup
	cargo test --locked
ifneq ($(HAS_GPU),0)
	cargo test --locked -- --ignored --test-threads 1 gpu_
endif

lint: setup
	cargo fmt --check
	cargo clippy --locked --all-targets -- --deny warnings
	git grep -lIE '^#!.*\b(ba)?sh$$' | xargs shellcheck --external-sources

bench: build
	$(TUTTI) bench $(ARGS)

demo: build
	$(TUTTI) demo --out demo.wav $(ARGS)

setup:
	@.ci/setup
