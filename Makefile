# Flags for libFuzzer. `make fuzz FUZZ_FLAGS=` runs until it finds something.
FUZZ_FLAGS ?= -max_total_time=60

.PHONY: fuzz test

fuzz:
	@scripts/install-deps fuzz
	cargo fuzz run ir_mutate -- $(FUZZ_FLAGS)

test:
	@scripts/install-deps test
	cargo test --workspace --locked
