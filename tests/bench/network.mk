.PHONY: bench-network

# The three services on loopback, beside nginx and `openssl speed`.
bench-network:
	@scripts/install-packages build test network
	RUSTFLAGS="$$RUSTFLAGS -C target-cpu=native" $(CARGO) build --release --locked --bins --example bench_network \
		-p snowclaw-relay -p snowclaw-gateway -p snowclaw-issuer -p snowclaw-tests
	SNOWCLAW_BINARIES=$(TARGET)/release $(TARGET)/release/examples/bench_network
