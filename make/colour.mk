# The colour and blur kernels against Pillow and torchvision on all 2^24 colours, and on many more arguments.
.PHONY: test-colour-long

test-colour-long: $(VENV)/.has-test build
	ALL_COLOURS=1 $(PY) -m pytest tests/colour/test_kernels.py $(ARGS)
