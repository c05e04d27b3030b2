/* Which kernel sets this build holds. */
#ifndef RF_CPU_H
#define RF_CPU_H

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

#endif
