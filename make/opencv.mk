# Long comparisons, which `make test` leaves out. Each test of random cases makes RANDOM_CASES of them.
#   make test-opencv-long    against the installed OpenCV and albumentations, and older OpenCVs installed aside
#   make test-deep-long      deep samples against Pillow, and linear light against float64
RANDOM_CASES ?= 2000
OLD_OPENCVS := $(addprefix build/opencv/,4.10.0.84 4.14.0.94 5.0.0.93)

.PHONY: test-opencv-long test-deep-long

test-opencv-long: $(VENV)/.has-test build $(OLD_OPENCVS)
	for aside in "" $(OLD_OPENCVS); do \
		RANDOM_CASES=$(RANDOM_CASES) PYTHONPATH=$$aside $(PY) -m pytest tests/opencv $(ARGS) || exit; \
	done

test-deep-long: $(VENV)/.has-test build $(OLD_PILLOWS)
	RANDOM_CASES=$(RANDOM_CASES) $(PY) -m pytest $(addprefix tests/resize/test_,deep.py linear_light.py) $(ARGS)

build/opencv/%: | $(PY)
	$(PY) -m pip install -q --no-deps --target $@ opencv-python-headless==$*
