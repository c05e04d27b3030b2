PILLOW_SIMD ?= build/pillow-simd

.PHONY: bench

bench: $(VENV)/.has-bench $(VENV)/.has-dali build $(if $(filter x86_64,$(shell uname -m)),$(PILLOW_SIMD))
	-@tests/c/provide.sh 'command -v vipsthumbnail' libvips-tools
	PILLOW_SIMD=$(PILLOW_SIMD) $(PY) -m bench $(ARGS)

# The harness's own tests and type checks import these packages.
lint test-python: $(VENV)/.has-bench

# Its package is named PIL, so it lives outside the environment. If it does not build, the report lists it as missing.
$(PILLOW_SIMD): | $(VENV)/.has-bench
	-tests/c/provide.sh '$(CC) -E -include stdio.h -include jpeglib.h -include zlib.h -x c /dev/null' \
		libjpeg-dev zlib1g-dev
	-CC="$(CC) -mavx2" $(PY) -m pip install -q --no-deps --no-cache-dir --target $@ pillow-simd
