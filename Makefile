# Options for `irmut fuzz`. `make fuzz FUZZ_FLAGS=` runs until Ctrl-C.
FUZZ_FLAGS ?= --time 60

# The major version of LLVM: 22 or 19.
LLVM ?= 22
ifneq ($(LLVM),22)
FEATURES := --no-default-features --features llvm$(LLVM),campaign
endif

# Only code for another target needs an emulator.
FUZZ_NEEDS := $(if $(and $(findstring -codegen,$(FUZZ_FLAGS)),$(findstring -mtriple,$(FUZZ_FLAGS))),emulate,build)

.PHONY: fuzz test dist oss-fuzz

fuzz:
	@scripts/install-deps $(FUZZ_NEEDS) $(LLVM)
	cargo build --release --locked $(FEATURES) --bin irmut
	@# Status 1 is a finding, which is what we came for.
	cargo run --release --quiet $(FEATURES) --bin irmut -- fuzz $(FUZZ_FLAGS) || [ $$? = 1 ]

ifeq ($(LLVM),22)
test:
	@scripts/install-deps test
	cargo test --workspace --locked
else
# The core tests. Many of the others compare with text as LLVM 22 prints it.
test:
	@scripts/install-deps build $(LLVM)
	cargo test --workspace --locked --no-default-features --features llvm$(LLVM) \
	  --test llvm_in_use --test planted --test validity --test refinement
endif

# An archive for machines with no LLVM, Rust or compiler.
dist:
	@scripts/install-deps dist $(LLVM)
	cargo build --release --locked $(FEATURES) --bin irmut
	scripts/dist "$${CARGO_TARGET_DIR:-target}/release/irmut" "$${CARGO_TARGET_DIR:-target}/dist"

# OSS-Fuzz sets OUT itself.
OUT ?= target/oss-fuzz

oss-fuzz:
	LLVM=$(LLVM) scripts/oss-fuzz "$(OUT)"
