# Slow checks of the drop-ins, which download a peer. Neither is part of `make test`.
#   make test-pillow-suite       Pillow's own tests, from its source release, without and then with patch()
#   make test-old-torchvision    the differential tests on the oldest torchvision that is supported
PILLOW_SOURCE ?= build/pillow-source
PILLOW_TESTS := $(addprefix Tests/test_,$(addsuffix .py,image_resize image_resample image_reduce image_thumbnail \
	imageops image_transform image_rotate))
OLD_TORCHVISION ?= build/torchvision-0.24

.PHONY: test-pillow-suite test-old-torchvision

test-pillow-suite: $(VENV)/.has-test build $(PILLOW_SOURCE)/Tests
	$(PY) tests/dropins/pillow_suite.py $(PILLOW_SOURCE) $(PILLOW_TESTS)

$(PILLOW_SOURCE)/Tests: | $(VENV)/.has-test
	$(PY) -m pip download -q --no-deps --no-binary pillow -d $(@D) \
		pillow==$$($(PY) -c 'import PIL; print(PIL.__version__)')
	tar -xf $(@D)/pillow-*.tar.gz -C $(@D) --strip-components 1

test-old-torchvision: build $(OLD_TORCHVISION)/.ready
	$(OLD_TORCHVISION)/bin/python -m pytest $(addprefix tests/dropins/test_,transforms.py patch.py recording.py) $(ARGS)

$(OLD_TORCHVISION)/.ready:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install -q torch==2.9.1 torchvision==0.24.1 cffi hypothesis pytest
	@touch $@
