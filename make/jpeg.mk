# Fuzzing the JPEG decoder. docs/decoder.md has the details.
#   make test-fuzz                a short seeded run, which is part of `make test`
#   make fuzz SECONDS=3600        a long one; build/fuzz/corpus grows from run to run
#   make fuzz-pillow SECONDS=600  that corpus, then new damaged files, against Pillow
#   make fuzz-coverage            what that corpus reaches
SECONDS ?= 3600
FUZZED := $(filter src/jpeg/% src/simd/jpeg/%,$(C_SOURCES))
# The rest is the checker's build, which is not optimised and so compiles in good time.
FUZZ_LINKED := $(patsubst %.c,build/c/clang-sanitized/%.o,$(filter-out $(FUZZED),$(C_SOURCES)))
FUZZ_FLAGS := $(CHECK_FLAGS) $(SANITIZED) -include tests/fuzz/red_zones.h
FUZZ_OPTIONS := -max_len=100000 -timeout=20 -artifact_prefix=build/fuzz/ -print_final_stats=1

.PHONY: test-fuzz fuzz fuzz-pillow fuzz-coverage

test-fuzz:
	@mkdir -p build/fuzz
	@if why=$$(tests/c/provide.sh 'echo "int LLVMFuzzerTestOneInput(void) { return 0; }" | \
		clang -fsanitize=fuzzer,address -x c - -o build/fuzz/probe' $(packages.clang-sanitized)); then \
		$(MAKE) -s -j$(CHECK_JOBS) build/fuzz/jpeg build/fuzz/seeds || exit; \
		rm -rf build/fuzz/short && mkdir build/fuzz/short; \
		build/fuzz/jpeg $(FUZZ_OPTIONS) -seed=1 -runs=3000 build/fuzz/short build/fuzz/seeds 2>build/fuzz/short.log \
			|| { tail -n 60 build/fuzz/short.log; exit 1; }; \
		echo "fuzz: $$(grep '^Done' build/fuzz/short.log)"; \
	else echo "fuzz: skipped: $$why"; fi

fuzz: build/fuzz/jpeg build/fuzz/seeds
	@mkdir -p build/fuzz/corpus
	build/fuzz/jpeg $(FUZZ_OPTIONS) -max_total_time=$(SECONDS) -entropic_scale_per_exec_time=1 build/fuzz/corpus build/fuzz/seeds

fuzz-pillow: $(VENV)/.has-test build
	@mkdir -p build/fuzz/corpus
	$(PY) -m tests.fuzz.differential $(SECONDS) $$$$ build/fuzz/corpus

fuzz-coverage: build/fuzz/covered build/fuzz/seeds
	LLVM_PROFILE_FILE=build/fuzz/raw build/fuzz/covered -runs=0 -verbosity=0 build/fuzz/corpus build/fuzz/seeds
	llvm-profdata merge build/fuzz/raw -o build/fuzz/profile
	llvm-cov report build/fuzz/covered -instr-profile=build/fuzz/profile src/jpeg src/simd/jpeg

# Tracing each comparison would cost the kernels most of their speed, and teach nothing.
build/fuzz/%.o: %.c $(C_HEADERS) tests/fuzz/red_zones.h make/jpeg.mk
	@mkdir -p $(@D)
	@clang $(FUZZ_FLAGS) -O1 -fsanitize=fuzzer-no-link \
		$(if $(filter %/header.c %/metadata.c,$<),,-fno-sanitize-coverage=trace-cmp) -c $< -o $@

build/fuzz/jpeg: $(patsubst %.c,build/fuzz/%.o,tests/fuzz/jpeg.c $(FUZZED)) $(FUZZ_LINKED)
	@clang $(SANITIZED) -fsanitize=fuzzer $^ -lm -o $@

build/fuzz/covered: tests/fuzz/jpeg.c $(FUZZED) $(FUZZ_LINKED) $(C_HEADERS)
	@clang $(FUZZ_FLAGS) -fsanitize=fuzzer -fno-sanitize-coverage=trace-cmp -fprofile-instr-generate -fcoverage-mapping \
		$(filter-out %.h,$^) -lm -o $@

build/fuzz/seeds: tests/fuzz/files.py tests/fuzz/encoder.py | $(VENV)/.has-test
	@rm -rf $@ && $(PY) -m tests.fuzz.files $@
