# Every target does its own set-up, inside $(VENV) and build/.
VENV ?= .venv
PYTHON ?= python3
PY := $(VENV)/bin/python
C_SOURCES := $(sort $(shell find src -name "*.c"))
C_HEADERS := $(shell find src -name "*.h")
OLD_PILLOWS := $(addprefix build/pillow/,10.4.0 11.3.0 12.1.1 12.3.0)

.PHONY: demo test test-c-half test-python-half build lint test-python clean
.DEFAULT_GOAL := demo

demo: $(VENV)/.has-demo build
	PYTHONPATH=. $(PY) examples/demo.py

# The two halves run side by side, so that no core idles while pip or a checker works alone.
test:
	@$(MAKE) -j2 --no-print-directory test-c-half test-python-half
	@$(MAKE) --no-print-directory test-fuzz

# One run after another, as each may call apt.
test-c-half:
	@$(MAKE) -j1 --no-print-directory test-c

test-python-half:
	@$(MAKE) -j1 --no-print-directory lint test-python ARGS="-n auto --maxprocesses 4 --dist loadfile $(ARGS)"

test-python: $(VENV)/.has-test build $(OLD_PILLOWS)
	$(PY) -m pytest $(ARGS)

lint: $(VENV)/.has-test
	$(PY) -m ruff check .
	$(PY) -m ruff format --check .
	$(PY) -m mypy resizefast $(wildcard bench examples)

build: build/.extension

clean:
	rm -rf build resizefast/_engine/*.so

build/.extension: setup.py $(C_SOURCES) $(C_HEADERS) | $(VENV)/.has-build
	RESIZEFAST_STRICT=1 $(PY) setup.py -q build_ext --inplace --force
	@touch $@

$(PY):
	$(PYTHON) -m venv $(VENV)

.PRECIOUS: $(VENV)/.has-%
$(VENV)/.has-%: requirements/%.txt | $(PY)
	$(PY) -m pip install -q -r $<
	@touch $@

build/pillow/%: | $(PY)
	$(PY) -m pip install -q --no-deps --target $@ pillow==$*

include $(wildcard make/*.mk)
