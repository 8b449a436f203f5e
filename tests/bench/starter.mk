.PHONY: bench-starter

# First calls and whole tasks of the starter. `CASES=development` takes the cases that it may be tuned against.
bench-starter: benchmarks
	$(TARGET)/release/examples/bench_starter $(TEST_MODELS)/starter.gguf $(CASES)
