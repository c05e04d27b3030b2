/* Which kernel sets this build holds. */
#ifndef RF_CPU_H
#define RF_CPU_H

#include <stdbool.h>

#if defined(__x86_64__)
#define RF_HAS_X86 1
#else
#define RF_HAS_X86 0
#endif

#if defined(__aarch64__)
#define RF_HAS_NEON 1
#else
#define RF_HAS_NEON 0
#endif

/* Whether the AVX-512 set may permute bytes. Compiling with RF_WITHOUT_VBMI says no, to check the other way. */
bool rf_cpu_has_vbmi(void);

/* Whether the NEON set may use dot products. */
bool rf_cpu_has_dot_products(void);

#endif
