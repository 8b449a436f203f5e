.PHONY: bench-network

# The three services on loopback, beside nginx and `openssl speed`.
bench-network: benchmarks
	@scripts/install-packages network
	SNOWCLAW_BINARIES=$(TARGET)/release $(TARGET)/release/examples/bench_network
