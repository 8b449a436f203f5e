# `make dist` builds the release archives and the .deb. `make package BINARIES=FOLDER` packs binaries that exist.

DIST ?= $(TARGET)/dist
BINARIES ?= $(TARGET)/portable/release

# llama.cpp gets exactly the instructions that SnowClaw checks for before it loads a model. They are named because its
# defaults drop them all under SOURCE_DATE_EPOCH. The Rust code stays at the baseline, so that the check itself can run.
ifeq ($(shell uname -m),x86_64)
INSTRUCTIONS := $(foreach set,SSE42 AVX AVX2 BMI2 FMA F16C,GGML_$(set)=ON)
endif

.PHONY: dist package

# RUSTFLAGS replaces the builder's own, which may name their processor, and keeps their folders out of panic messages.
dist:
	@scripts/install-packages build dist
	$(INSTRUCTIONS) RUSTFLAGS="--remap-path-prefix=$(or $(CARGO_HOME),$(HOME)/.cargo)=/cargo" \
		$(CARGO) build --release --locked --target-dir $(TARGET)/portable --features "$(FEATURES)" \
		-p snowclaw -p snowclaw-relay -p snowclaw-gateway -p snowclaw-issuer
	@$(MAKE) --no-print-directory package

package:
	@CARGO="$(CARGO)" packaging/package "$(BINARIES)" "$(DIST)"
