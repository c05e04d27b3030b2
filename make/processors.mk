# Every image and video processor of the installed transformers against its original, and a longer search for a program
# that deferred arrays get wrong. Both take too long for `make test`.
DEFERRED_PROGRAMS ?= 10000

.PHONY: test-processors test-deferred-long

test-processors: $(VENV)/.has-test build
	$(PY) -m tests.fusion.sweep_processors $(ARGS)

test-deferred-long: $(VENV)/.has-test build
	DEFERRED_PROGRAMS=$(DEFERRED_PROGRAMS) $(PY) -m pytest tests/fusion/test_deferred.py $(ARGS)
