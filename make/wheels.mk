.PHONY: wheels test-wheels cross-compile

wheels: $(VENV)/.has-wheels
	$(PY) -m build

# Not named test_*, so that a plain `pytest` needs no package index.
test-wheels: $(VENV)/.has-wheels
	$(PY) -m pytest --noconftest -v tests/packaging/check_installs.py $(ARGS)

CROSS_TARGETS := x86_64-macos aarch64-macos x86_64-windows-gnu aarch64-windows-gnu x86_64-linux-musl
CROSS_FLAGS := -std=c11 -O3 -g0 -ffp-contract=off -Wall -Wextra -Wno-missing-field-initializers -Wno-unused-parameter -Werror

# Compiles and links the C of src/ with the Clang and the system headers that come with Zig. Nothing is run.
cross-compile: $(CROSS_TARGETS:%=build/cross/%/resizefast.bin)

build/cross/%/resizefast.bin: $(VENV)/.has-wheels $(C_SOURCES) $(C_HEADERS)
	@mkdir -p $(@D)
	@echo "compiling for $*"
	@ZIG_GLOBAL_CACHE_DIR=build/cross/cache ZIG_LOCAL_CACHE_DIR=build/cross/cache $(PY) -m ziglang cc -target $* \
		$(CROSS_FLAGS) -Isrc/include -shared -Wl,-z,defs $(C_SOURCES) -lm -o $@
