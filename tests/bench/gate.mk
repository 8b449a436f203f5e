.PHONY: bench-gate

# What the gate adds to a command, beside git and bubblewrap.
bench-gate: benchmarks
	$(TARGET)/release/examples/bench_gate $(TARGET)/release/snowclaw
