/* Which kernel sets this CPU can run. */
#include "cpu.h"

#include "../common.h"

#if RF_HAS_X86
#include <cpuid.h>
#include <stdatomic.h>

static bool has_all(unsigned value, unsigned bits) {
    return (value & bits) == bits;
}

/* A CPU's feature is of no use unless the operating system saves its registers. */
static bool system_saves(unsigned register_sets) {
    unsigned low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return has_all(low, register_sets);
}

static bool x86_runs(rf_isa isa) {
    enum { YMM_STATE = 0x06, ZMM_STATE = 0xe6 };
    unsigned a, b, c, d;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !has_all(c, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C | bit_MOVBE))
        return false;
    if (!__get_cpuid_count(7, 0, &a, &b, &c, &d) || !has_all(b, bit_AVX2 | bit_BMI | bit_BMI2)) return false;
    if (!system_saves(YMM_STATE)) return false;
    if (isa == RF_AVX2) return true;
    return has_all(b, bit_AVX512F | bit_AVX512DQ | bit_AVX512BW | bit_AVX512VL) && has_all(c, bit_AVX512VNNI) &&
           system_saves(ZMM_STATE);
}

bool rf_cpu_has_vbmi(void) {
#if defined(RF_WITHOUT_VBMI)
    return false;
#elif defined(RF_EMULATE_AVX512)
    return true;
#else
    static atomic_int answer = -1;
    unsigned a, b, c, d;
    if (answer < 0) answer = __get_cpuid_count(7, 0, &a, &b, &c, &d) && has_all(c, bit_AVX512VBMI);
    return answer;
#endif
}
#endif

#if RF_HAS_NEON
#ifdef __linux__
#include <sys/auxv.h>
#endif

bool rf_cpu_has_dot_products(void) {
#if defined(__ARM_FEATURE_DOTPROD) /* as in every build for Apple silicon */
    return true;
#elif defined(__linux__) && defined(HWCAP_ASIMDDP)
    return getauxval(AT_HWCAP) & HWCAP_ASIMDDP;
#else
    return false;
#endif
}
#endif

bool rf_isa_usable(rf_isa isa) {
#ifdef RF_EMULATE_AVX512
    if (isa == RF_AVX512) return true;
#endif
#if RF_HAS_X86
    static atomic_int answers[RF_ISA_COUNT]; /* 0 until asked, as that takes microseconds in a virtual machine */
    if (isa == RF_AVX2 || isa == RF_AVX512) {
        if (!answers[isa]) answers[isa] = x86_runs(isa) ? 1 : -1;
        return answers[isa] > 0;
    }
#endif
    return isa == RF_SCALAR || (isa == RF_NEON && RF_HAS_NEON);
}

const char *rf_isa_name(rf_isa isa) {
    static const char *const names[RF_ISA_COUNT] = {"scalar", "avx2", "avx512", "neon"};
    return names[isa];
}
