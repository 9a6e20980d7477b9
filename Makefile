# `make run` starts the instrument and `make test` runs the tests. Both first install what is missing.
# Pass options with ARGS, as in: make run ARGS="--set osc1.unison=1024 --set osc1.detune=20"

TUTTI := $(or $(CARGO_TARGET_DIR),target)/release/tutti
# Where there is a GPU its tests run too. Elsewhere they are reported as skipped.
HAS_GPU := $(shell nvidia-smi --list-gpus 2>/dev/null | grep -c '^GPU')

.PHONY: run build test lint bench figures latency pipewire-test peer-test docs shots demo bank fingerprints setup package update board-test

run: build
	$(TUTTI) play $(ARGS)

build: setup
	cargo build --release --locked

test: setup
	cargo test --locked
ifneq ($(HAS_GPU),0)
	cargo test --locked -- --ignored --test-threads 1 gpu_
	kernels/last-run record
else
	@kernels/last-run compare
endif

lint: setup
	cargo fmt --check
# A macro declares these modules, so cargo does not find them.
	rustfmt --check --edition 2024 src/param/sections/*.rs
	cargo clippy --locked --all-targets -- --deny warnings
	git grep -lIE '^#!.*\b(ba)?sh$$' | xargs shellcheck --external-sources
	docs/figures/fill.py --check

bench: build
	$(TUTTI) bench $(ARGS)

# Measures the figures of docs/performance.md and the README, and rewrites them and the chart. PARTS picks some.
figures: build
	docs/figures/measure $(TUTTI) $(PARTS)

latency: setup
	@.ci/need jackd2 libasound2-plugins
	for test in three_periods periods_of_128 periods_of_64 soon_after_it_is_started; do \
	    cargo test --locked --test cli -- --ignored --nocapture $$test || exit; done

pipewire-test: setup
	@.ci/need pipewire wireplumber
	plugin=$$(.ci/pipewire-plugin) && TUTTI_PIPEWIRE_PLUGIN=$$plugin \
	    cargo test --locked --test cli -- --ignored --nocapture --test-threads 1 devices::pipewire

# Imported sounds against FluidSynth and sfizz, and the checks of all the Python.
PEERS := $(HOME)/.cache/tutti/peers

peer-test: setup
	@.ci/need fluidsynth timgm6mb-soundfont fluid-soundfont-gm python3-venv
	python3 -m venv $(PEERS)
	$(PEERS)/bin/pip install --quiet --disable-pip-version-check --requirement tests/peers/requirements.txt
	$(PEERS)/bin/ruff check --no-cache tests/peers docs/figures
	$(PEERS)/bin/mypy --strict --ignore-missing-imports --cache-dir /dev/null tests/peers docs/figures
	TUTTI_PEER_PYTHON=$(PEERS)/bin/python cargo test --locked --test cli -- --ignored --nocapture peers::

docs: build
	$(TUTTI) params --markdown >docs/parameters.md
	$(TUTTI) params --midi >docs/midi-chart.md

demo: build
	$(TUTTI) demo --out demo.wav $(ARGS)

# The manual's pictures, from an empty library.
shots: build
	data=$$(mktemp -d) && trap 'rm -r "$$data"' EXIT && $(TUTTI) panel docs/shots/tour.txt --shots docs/shots \
	    --sound docs/shots/choir.toml --stick image/sounds --data "$$data" --backend cpu --threads 1 \
	    --port 'KeyLab mkII 61 MIDI' --port 'KeyLab mkII 61 DAW' --port Tutti

# For the Jetson: the Debian package, and an update for a USB stick. docs/flashing.md says how each gets there.
TARGET := $(or $(CARGO_TARGET_DIR),target)
JETSON_TUTTI := $(TARGET)/aarch64-unknown-linux-gnu/release/tutti
PACKAGE := $(TARGET)/tutti.deb

package:
	@.ci/need device-tree-compiler
	.ci/cross build --release
	image/package $(JETSON_TUTTI) "$(PACKAGE)"

update:
	.ci/cross build --release
	image/package $(JETSON_TUTTI) $(TARGET)/update.tutti

board-test:
	tests/board/run "$(PACKAGE)" $(TARGET)/virtual-board $(ARGS)

bank: build
	$(TUTTI) bank --out $(dir $(TUTTI))../bank $(ARGS)

fingerprints: build
	$(TUTTI) bank --fingerprints > tests/fingerprints.txt

setup:
	@.ci/setup
