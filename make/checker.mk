# The C checker: each tests/c/check_NAME.c is a program, linked with all of src/. docs/kernels.md has the details.
#   make test-c                       every run below
#   make test-arm                     those of the NEON kernels
#   make test-c-gcc CHECKS=resize     one run of one program
CHECKS ?= $(patsubst tests/c/check_%.c,%,$(wildcard tests/c/check_*.c))
CHECK_JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
MACHINE := $(subst arm64,aarch64,$(shell uname -m))
CHECK_SHARED := $(C_SOURCES) $(filter-out tests/c/check_%,$(wildcard tests/c/*.c))
CHECK_FLAGS := -std=c11 -ffp-contract=off -Isrc/include \
	-Wall -Wextra -Wno-missing-field-initializers -Wno-unused-parameter -Werror
# Without forced inlining a kernel is compiled once, and not once for each of its special cases.
COMPACT := -Dalways_inline=unused
SANITIZED := -g1 $(COMPACT) -DCHECK_SANITIZED -fsanitize=address,undefined -fno-sanitize-recover=all

# $(call checker_build,NAME,compiler and flags,Debian packages) compiles into build/c/NAME.
define checker_build
compiler.$1 := $2
packages.$1 := $3
build/c/$1/%.o: %.c make/checker.mk
	@mkdir -p $$(@D)
	@$2 $(CHECK_FLAGS) -MMD -MP -c $$< -o $$@
build/c/$1/check_%: build/c/$1/tests/c/check_%.o $(CHECK_SHARED:%.c=build/c/$1/%.o)
	@$2 $$^ -lm -o $$@
.PRECIOUS: build/c/$1/%.o
-include $(wildcard $(addprefix build/c/$1/,*/*.d */*/*.d */*/*/*.d */*/*/*/*.d))
endef

# $(call checker_run,NAME,build,default settings,emulator) makes the target test-c-NAME.
define checker_run
.PHONY: test-c-$1
test-c-$1:
	@mkdir -p build/c/$2 && rm -f build/c/$1.log
	@if why=$$$$(tests/c/provide.sh 'echo "int main(void) { return 0; }" | \
		$(compiler.$2) -x c - -o build/c/$2/probe && $4 build/c/$2/probe' $(packages.$2) $(if $4,qemu-user)); then \
		$$(MAKE) -s -j$(CHECK_JOBS) $(CHECKS:%=build/c/$2/check_%) || exit; \
		for check in $(CHECKS); do \
			line=$$$$(env $(foreach setting,$3,$(if $($(firstword $(subst =, ,$(setting)))),,$(setting))) \
				CHECK_EMULATOR=$(firstword $4) $4 build/c/$2/check_$$$$check) || exit; \
			echo "$1: $$$$line" | tee -a build/c/$1.log; \
		done; \
	else echo "$1: skipped: $$$$why" | tee build/c/$1.log; fi
endef

$(eval $(call checker_build,gcc,gcc -O3,gcc))
$(eval $(call checker_build,clang,clang -O3,clang))
$(eval $(call checker_build,gcc-sanitized,gcc $(SANITIZED) -O1,gcc))
# With any optimisation, clang 14 takes ten minutes to unroll the instrumented kernels.
$(eval $(call checker_build,clang-sanitized,clang $(SANITIZED) -O0,clang libclang-rt-dev))
$(eval $(call checker_run,gcc,gcc))
$(eval $(call checker_run,clang,clang))
$(eval $(call checker_run,gcc-sanitized,gcc-sanitized,CHECK_SEED=2 CHECK_PERCENT=40))
$(eval $(call checker_run,clang-sanitized,clang-sanitized,CHECK_SEED=3 CHECK_PERCENT=15))
CHECK_RUNS := gcc clang gcc-sanitized clang-sanitized

ifeq ($(MACHINE),x86_64)
SIMDE := gcc -O1 $(COMPACT) -DRF_EMULATE_AVX512 -Wno-psabi -include simde/simde-arch.h
$(eval $(call checker_build,simde,$(SIMDE),gcc libsimde-dev))
$(eval $(call checker_run,simde,simde,CHECK_SETS=avx512 CHECK_PERCENT=25))
$(eval $(call checker_build,simde-no-vbmi,$(SIMDE) -DRF_WITHOUT_VBMI,gcc libsimde-dev))
$(eval $(call checker_run,simde-no-vbmi,simde-no-vbmi,CHECK_SETS=avx512 CHECK_PERCENT=25))
ifneq ($(shell grep -s -m 1 avx512vbmi /proc/cpuinfo),)
$(eval $(call checker_build,no-vbmi,gcc -O3 -DRF_WITHOUT_VBMI,gcc))
$(eval $(call checker_run,no-vbmi,no-vbmi))
CHECK_RUNS += no-vbmi
endif
# This CPU has no AVX, so any instruction that strays outside a kernel set is fatal.
$(eval $(call checker_run,nehalem,gcc,CHECK_PERCENT=10,qemu-x86_64 -cpu Nehalem))
CHECK_RUNS += simde simde-no-vbmi nehalem
endif

ifeq ($(MACHINE),aarch64)
ARM_RUNS := gcc clang
else
ARM_PACKAGES := gcc-aarch64-linux-gnu libc6-dev-arm64-cross
ARM_CLANG := clang --target=aarch64-linux-gnu -O3 -static -Qunused-arguments
$(eval $(call checker_build,arm-gcc,aarch64-linux-gnu-gcc -O3 -static,$(ARM_PACKAGES)))
$(eval $(call checker_build,arm-clang,$(ARM_CLANG),clang $(ARM_PACKAGES)))
# The Cortex-A53 has plain ARMv8.0, and max has every extension.
$(eval $(call checker_run,cortex-a53,arm-gcc,CHECK_SETS=scalar+neon CHECK_PERCENT=50,qemu-aarch64 -cpu cortex-a53))
$(eval $(call checker_run,max,arm-gcc,CHECK_SETS=neon CHECK_SEED=2 CHECK_PERCENT=50,qemu-aarch64 -cpu max))
$(eval $(call checker_run,arm-clang,arm-clang,CHECK_SETS=neon CHECK_SEED=3 CHECK_PERCENT=25,qemu-aarch64 -cpu max))
ARM_RUNS := cortex-a53 max arm-clang
CHECK_RUNS += $(ARM_RUNS)
endif

.PHONY: test-c test-arm
test-c: $(CHECK_RUNS:%=test-c-%)
	@tests/c/summary.sh $(CHECK_RUNS:%=build/c/%.log)

test-arm: $(ARM_RUNS:%=test-c-%)
	@tests/c/summary.sh $(ARM_RUNS:%=build/c/%.log)
