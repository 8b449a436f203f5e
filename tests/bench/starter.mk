.PHONY: bench-starter

# First calls and whole tasks of the starter, with and without its adapter.
bench-starter: benchmarks
	$(TARGET)/release/examples/bench_starter $(TEST_MODELS)/starter.gguf
