.PHONY: bench-pseudonymizer

PRESIDIO ?= $(TARGET)/tools/presidio
PII ?= ../shared/data/pii

# Leak rates, speed and memory, beside Presidio. $(PII) holds score.py and the two public sets.
bench-pseudonymizer: benchmarks $(PRESIDIO)/installed
	@scripts/install-packages memory
	SNOWCLAW_MODELS=$(TEST_MODELS) $(PRESIDIO)/bin/python tests/bench/pseudonymizer/measure.py \
		$(TARGET)/release/snowclaw $(PII)

$(PRESIDIO)/installed:
	micromamba create --yes --prefix $(PRESIDIO) --override-channels --channel conda-forge \
		python=3.12 pip spacy-model-en_core_web_lg=3.8.0
	$(PRESIDIO)/bin/python -m pip install presidio-analyzer
	touch $@
