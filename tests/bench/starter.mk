.PHONY: bench-starter

# First calls and whole tasks of the starter, with and without its adapter.
bench-starter: build
	SNOWCLAW_HOME=$(TARGET)/test-home SNOWCLAW_MODELS=$(TEST_MODELS) $(TARGET)/release/snowclaw model pull starter
	$(CARGO) run --release --locked -p snowclaw-eval --example starter_tasks -- $(TEST_MODELS)/starter.gguf
