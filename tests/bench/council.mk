.PHONY: bench-council

# Three judges beside one, on both routes, and a post to a long board beside a plain append.
bench-council: benchmarks
	SNOWCLAW_MODELS=$(TEST_MODELS) python3 tests/bench/council.py $(TARGET)/release/snowclaw
