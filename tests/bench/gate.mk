.PHONY: bench-gate
# What the gate adds to a command, beside git and bubblewrap.
bench-gate: build test-packages
	RUSTFLAGS="$$RUSTFLAGS -C target-cpu=native" $(CARGO) bench --locked -p snowclaw-gate --bench gate -- $(TARGET)/release/snowclaw
