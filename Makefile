# make              sets up .venv, then generates, tests and proves $(SPEC) in build/
# make test         runs the tests
# make test-slow    runs the slower ones: emulated CPUs, clusters, packaging, and curves made at random
# make test-long    runs both with the whole sweeps of which those take a sample, for hours; OPTIONS='--shard 1/8' runs an eighth
# make lint         runs ruff, mypy and the import rules
# make examples     builds and runs the programs in examples/, in C, Python and Rust, beside OpenSSL, a boot loader, and two with a pairing
# make matrix       generates, tests and proves what matrix.yaml lists, on every target; OPTIONS=--help
# make regenerate   rewrites generated/: four libraries, and the hash of every shipped spec on every target
# make check-generated fails if those libraries, or a sample of the hashes, are out of date
# make test-generated compiles and runs the harness of each recorded hash, for hours; OPTIONS=--help
# make bench        times our libraries beside the fastest hand-written ones, which it downloads; OPTIONS=--help
# make bench-methods times the multiplication methods against each other
# make emulated     counts instructions under qemu, and cycles under simavr; NAMES narrows it
# make flash-weights measures again the sizes of C on microcontrollers, by which a budget of flash is planned
# make papers       prints our counts and timing ratios beside the tables of the papers; OPTIONS=--help
# make mutants      plants faults in generated code, the generator and build files, which the prover must refuse
# make routines     proves the field routines of other libraries, which it downloads; OPTIONS=--help
# make fuzz         fuzzes our own parsers, those of the standards, and the spec reader, for ten minutes each; OPTIONS=--help
# make conformance  checks the shipped curves against the standards' vectors in $(VECTORS); NAMES and TARGET narrow it
# make sweep        imports and builds the prime and binary curves in $(VECTORS)/std-curves; NAMES and TARGET narrow it
# make tools        installs PARI, wasmtime, Dask and the Debian packages that the wider checks need
# make rust-targets installs, by rustup, the other CPUs and the oldest Rust that make test-long tries

PYTHON ?= python3
SPEC ?= ted127-glv4
BIN := .venv/bin
# The peers in Rust need 1.85. Debian 12 has that only as cargo-web, which apt knows once it is updated.
CARGO_PACKAGE := $$(apt-cache show cargo-web >/dev/null 2>&1 && echo cargo-web || echo cargo)
RUST_LINTERS := $$(apt-cache show cargo-web >/dev/null 2>&1 && echo rust-web-clippy rustfmt-web || echo rust-clippy rustfmt)
PACKAGES := clang clang-19 libclang-rt-dev gcc valgrind git binutils openssl pari-gp libsodium-dev libsecp256k1-dev libssl-dev \
	bochs bochs-term bochsbios vgabios \
	qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross gcc-arm-none-eabi libnewlib-arm-none-eabi \
	qemu-system-arm gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf \
	gcc-avr avr-libc libsimavr-dev libelf-dev lld llvm wasi-libc libclang-rt-dev-wasm32 \
	cmake g++ pkg-config python3-dev $(if $(shell command -v go),,golang-go) \
	$(if $(filter-out /usr/bin/cargo,$(shell command -v cargo)),,$(CARGO_PACKAGE) $(RUST_LINTERS) librust-cc-dev)

ifeq ($(origin CC),default)
CC := $(if $(shell command -v clang),clang,cc)
endif
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)

.PHONY: all test test-slow test-long lint matrix regenerate check-generated test-generated bench bench-methods emulated flash-weights mutants routines fuzz papers conformance sweep tools rust-targets clean

all: .venv/installed
	$(BIN)/curvesmith build $(SPEC)

test: .venv/with-test
	$(BIN)/pytest -n auto --dist loadgroup --durations 10 -m 'not slow'

test-slow: .venv/with-test
	$(BIN)/pytest -n auto --dist loadgroup --durations 10 -m slow

test-long: .venv/with-test
	$(BIN)/pytest -n auto --dist loadgroup --long $(OPTIONS)

lint: .venv/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.PHONY: examples example-library example-c example-openssl example-python example-rust example-firmware example-pairing
EXAMPLES := build/examples

examples: example-c example-openssl example-python example-rust example-firmware example-pairing

example-library: .venv/installed
	$(BIN)/curvesmith generate examples/demo.yaml --bindings python --bindings rust -o $(EXAMPLES)/demo

example-c: example-library
	$(MAKE) -s -C $(EXAMPLES)/demo install DESTDIR= PREFIX="$$PWD/$(EXAMPLES)/installed"
	cmake -S examples/c -B $(EXAMPLES)/c --log-level=WARNING -DCMAKE_PREFIX_PATH="$$PWD/$(EXAMPLES)/installed"
	MAKEFLAGS=--no-print-directory cmake --build $(EXAMPLES)/c
	$(EXAMPLES)/c/exchange

example-openssl example-firmware example-pairing: example-%: .venv/installed
	mkdir -p $(EXAMPLES)/$*
	cp examples/$*/*.* examples/$*/Makefile $(EXAMPLES)/$*
	PATH="$$PWD/$(BIN):$$PATH" $(MAKE) -s -C $(EXAMPLES)/$* check

example-python: example-library
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --upgrade --target $(EXAMPLES)/python ./$(EXAMPLES)/demo
	PYTHONPATH=$(EXAMPLES)/python $(BIN)/python examples/python/exchange.py

example-rust: example-library
	tools/cargo test --quiet --test bindings --manifest-path $(EXAMPLES)/demo/Cargo.toml --target-dir $(EXAMPLES)/rust
	tools/cargo run --quiet --manifest-path examples/rust/Cargo.toml --target-dir $(EXAMPLES)/rust

matrix: .venv/installed
	$(BIN)/curvesmith matrix matrix.yaml $(OPTIONS)

regenerate: .venv/installed
	$(BIN)/python tools/regenerate.py

check-generated: .venv/installed
	$(BIN)/python tools/regenerate.py --check --sample

test-generated: .venv/with-wasm
	$(BIN)/python tools/regenerate.py --test $(OPTIONS)

bench: .venv/installed
	@printf '#include <%s.h>\n' sodium secp256k1_ecdh openssl/ec | $(CC) -E - >/dev/null 2>&1 || \
		{ echo 'make bench needs libsodium-dev, libsecp256k1-dev and libssl-dev: run make tools' >&2; exit 2; }
	PYTHONPATH=tools $(BIN)/python -m peers $(OPTIONS)

conformance: .venv/installed
	@test -n '$(VECTORS)' || { echo 'make conformance needs VECTORS=FOLDER, a folder that holds cavp/, bip340.csv, eddsa/, rfc9380/ and pairing/' >&2; exit 2; }
	PYTHONPATH=tools $(BIN)/python -m conformance $(if $(TARGET),--target $(TARGET)) '$(VECTORS)' $(NAMES)

sweep: .venv/installed
	@test -n '$(VECTORS)' || { echo 'make sweep needs VECTORS=FOLDER, a folder that holds std-curves/' >&2; exit 2; }
	$(BIN)/python tools/sweep.py $(if $(TARGET),--target $(TARGET)) '$(VECTORS)' $(NAMES)

bench-methods: .venv/installed
	$(BIN)/python tools/bench_methods.py

emulated: .venv/installed
	$(BIN)/python tools/emulated.py $(NAMES)

flash-weights: .venv/installed
	$(BIN)/python tools/flash_weights.py

mutants: .venv/installed
	PYTHONPATH=tools $(BIN)/python -m mutants $(OPTIONS)

routines: .venv/installed
	PYTHONPATH=tools $(BIN)/python -m routines $(OPTIONS)

fuzz: .venv/with-fuzz
	PYTHONPATH=tools $(BIN)/python -m fuzzing $(OPTIONS)

papers: .venv/installed
	PYTHONPATH=tools $(BIN)/python -m papers $(OPTIONS)

tools: .venv/with-pari .venv/with-wasm .venv/with-cluster
	$(SUDO) apt-get update -qq
	$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $(PACKAGES)

rust-targets:
	rustup target add aarch64-unknown-linux-gnu i686-unknown-linux-musl wasm32-wasip1
	rustup toolchain install 1.63 --profile minimal --no-self-update

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("curvesmith needs Python 3.11 or later")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 2; }

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@$(BIN)/python -m compileall -q generator verify
	@touch $@

.venv/with-%: .venv/installed
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@

clean:
	rm -rf build dist .venv .hypothesis .import_linter_cache .mypy_cache .pytest_cache .ruff_cache
