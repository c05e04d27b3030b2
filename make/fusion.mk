# A longer search than `make test` makes for a pipeline that accelerate() changes.
FUSION_EXAMPLES ?= 5000

.PHONY: test-fusion-long

test-fusion-long: $(VENV)/.has-test build
	FUSION_EXAMPLES=$(FUSION_EXAMPLES) $(PY) -m pytest tests/fusion/test_torchvision.py tests/fusion/test_colour.py $(ARGS)
