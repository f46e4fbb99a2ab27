# Options for `irmut fuzz`. `make fuzz FUZZ_FLAGS=` runs until Ctrl-C.
FUZZ_FLAGS ?= --time 60

.PHONY: fuzz test

fuzz:
	@scripts/install-deps build
	cargo build --release --locked --bin irmut
	@# Status 1 is a finding, which is what we came for.
	cargo run --release --quiet --bin irmut -- fuzz $(FUZZ_FLAGS) || [ $$? = 1 ]

test:
	@scripts/install-deps test
	cargo test --workspace --locked
