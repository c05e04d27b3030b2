# The Python tests on aarch64, from an x86 machine: conda-forge's CPython runs the aarch64 wheels under qemu.
# It needs micromamba and is slow, so `make test` leaves it out. On an Arm machine, use `make test-python`.
#   make test-arm-python ARGS=tests/resize/test_nearest.py
ARM := $(abspath build/arm)
ARM_PYTHON := $(ARM)/python/bin/emulated-python
# The host's version, so that its pip can compile the wheels' bytecode at full speed.
ARM_VERSION = $(shell $(PY) -c 'import sysconfig; print(sysconfig.get_python_version())')
ARM_WHEELS := -r requirements/demo.txt hypothesis opencv-python-headless pytest

.PHONY: test-arm-python estimate-arm

test-arm-python: $(ARM)/.extension
	tar -c --exclude='*.so' --exclude=__pycache__ resizefast tests pyproject.toml | tar -x -C $(ARM)/tree
	cd $(ARM)/tree && $(ARM_PYTHON) -m pytest $(or $(ARGS),tests/resize)

# The extension's file has one name on every CPU, so it is built in a copy of the tree.
$(ARM)/.extension: setup.py $(C_SOURCES) $(C_HEADERS) $(ARM)/.wheels
	rm -rf $(ARM)/tree && mkdir $(ARM)/tree
	tar -c --exclude='*.so' resizefast src setup.py pyproject.toml README.md LICENSE | tar -x -C $(ARM)/tree
	cd $(ARM)/tree && CC=aarch64-linux-gnu-gcc LDSHARED='aarch64-linux-gnu-gcc -shared' RESIZEFAST_STRICT=1 \
		$(ARM_PYTHON) setup.py -q build_ext --inplace
	@touch $@

$(ARM)/.wheels: $(ARM_PYTHON)
	$(PY) -m pip install -q --upgrade --target $(ARM)/python/lib/python$(ARM_VERSION)/site-packages --only-binary :all: \
		$(foreach glibc,2014 _2_27 _2_28,--platform manylinux$(glibc)_aarch64) $(ARM_WHEELS)
	@touch $@

# The script passes for the interpreter itself, so tests can start further ones.
$(ARM_PYTHON): | $(PY)
	@tests/c/provide.sh 'qemu-aarch64 -version && echo "#include <math.h>" | aarch64-linux-gnu-gcc -E -' \
		qemu-user $(ARM_PACKAGES)
	@command -v micromamba >/dev/null || { echo "install micromamba: it fetches the aarch64 Python"; exit 1; }
	micromamba create -y -q -p $(ARM)/python --platform linux-aarch64 -c conda-forge python=$(ARM_VERSION) libstdcxx
	printf '#!/bin/sh\nexec qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu neoverse-n1 -0 "$$0" %s "$$@"\n' \
		$(ARM)/python/bin/python3 > $@
	chmod +x $@

# Instructions and modelled cycles of the NEON kernels, beside the scalar ones.
MCA ?= llvm-mca-19

estimate-arm: $(VENV)/.has-demo build
	@tests/c/provide.sh '$(MCA) --version && qemu-aarch64 -version && aarch64-linux-gnu-gcc --version' \
		llvm-19 qemu-user $(ARM_PACKAGES)
	@$(MAKE) -s -j$(CHECK_JOBS) build/c/arm-gcc/workload
	@$(PY) -m tests.arm.estimate build/c/arm-gcc/workload --mca $(MCA) $(ARGS)

build/c/arm-gcc/workload: $(patsubst %.c,build/c/arm-gcc/%.o,tests/arm/workload.c $(C_SOURCES))
	@$(compiler.arm-gcc) $^ -lm -o $@
