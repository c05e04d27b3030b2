/* Measures one core's peaks. Prints "multiply ISA NAME PER_SECOND" and "read BYTES PER_SECOND" lines.
 * A product is one of a pixel and a 16-bit weight, so an instruction on 8-bit weights counts half. */
#define _POSIX_C_SOURCE 200809L
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LOOPS = 20000, PER_LOOP = 12, LEAST_READ = 4 << 20 };

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

/* Twelve independent destinations hide the latency; assembly keeps the compiler from folding them. */
#define TWELVE(op) op(2) op(3) op(4) op(5) op(6) op(7) op(8) op(9) op(10) op(11) op(12) op(13)
#define MULTIPLIER(name, op) \
    static void name(void) { \
        for (int i = 0; i < LOOPS; i++) __asm__ volatile(TWELVE(op) ::: TWELVE(CLOBBER) "cc"); \
    }

/* Reads four vectors at a time into sums that the compiler must keep. */
#define READER(name, bytes, attribute) \
    attribute static void name(const void *buffer, size_t size) { \
        typedef uint64_t vector __attribute__((vector_size(bytes), may_alias)); \
        vector a = {0}, b = {0}, c = {0}, d = {0}; \
        for (const vector *p = buffer, *end = p + size / bytes; p < end; p += 4) \
            a ^= p[0], b ^= p[1], c ^= p[2], d ^= p[3]; \
        volatile vector kept = a ^ b ^ c ^ d; \
        (void)kept; \
    }

READER(read_128, 16, )

#if defined(__x86_64__)
#define CLOBBER(n) "xmm" #n,
#define PMADDWD_128(n) "pmaddwd %%xmm0, %%xmm" #n "\n"
#define PMADDWD_256(n) "vpmaddwd %%ymm0, %%ymm1, %%ymm" #n "\n"
#define PMADDWD_512(n) "vpmaddwd %%zmm0, %%zmm1, %%zmm" #n "\n"
#define VPDPWSSD(n) "vpdpwssd %%zmm0, %%zmm1, %%zmm" #n "\n"
#define VPDPBUSD(n) "vpdpbusd %%zmm0, %%zmm1, %%zmm" #n "\n"
MULTIPLIER(pmaddwd_128, PMADDWD_128)
MULTIPLIER(pmaddwd_256, PMADDWD_256)
MULTIPLIER(pmaddwd_512, PMADDWD_512)
MULTIPLIER(vpdpwssd, VPDPWSSD)
MULTIPLIER(vpdpbusd, VPDPBUSD)
READER(read_256, 32, __attribute__((target("avx2"))))
READER(read_512, 64, __attribute__((target("avx512f"))))
#elif defined(__aarch64__)
#define CLOBBER(n) "v" #n,
#define SMLAL(n) "smlal v" #n ".4s, v0.4h, v1.4h\n"
#define UMLAL(n) "umlal v" #n ".8h, v0.8b, v1.8b\n"
MULTIPLIER(smlal, SMLAL)
MULTIPLIER(umlal, UMLAL)
#else
#error "no multiply instruction is known for this architecture"
#endif

static void report_multiplier(const char *isa, const char *name, void (*run)(void), int products) {
    double least = 1e9;
    for (double ends = now() + 0.05, start; (start = now()) < ends || least == 1e9;) {
        run();
        double took = now() - start;
        if (took < least) least = took;
    }
    printf("multiply %s %s %.0f\n", isa, name, (double)LOOPS * PER_LOOP * products / least);
}

static int report_reads(void (*read)(const void *, size_t)) {
    const size_t largest = (size_t)256 << 20;
    void *buffer = aligned_alloc(64, largest);
    if (!buffer) return 1;
    memset(buffer, 1, largest);
    for (size_t size = 16 << 10; size <= largest; size *= 2) {
        size_t passes = size < LEAST_READ ? LEAST_READ / size : 1;
        double least = 1e9, ends = now() + 0.02;
        for (int round = 0; round < 4 || now() < ends; round++) {
            double start = now();
            for (size_t pass = 0; pass < passes; pass++) {
                read(buffer, size);
                __asm__ volatile("" : : "r"(buffer) : "memory");
            }
            double took = now() - start;
            if (took < least) least = took;
        }
        printf("read %zu %.0f\n", size, (double)(size * passes) / least);
    }
    free(buffer);
    return 0;
}

int main(void) {
    void (*read)(const void *, size_t) = read_128;
#if defined(__x86_64__)
    report_multiplier("scalar", "pmaddwd-128", pmaddwd_128, 8);
    if (__builtin_cpu_supports("avx2")) {
        report_multiplier("avx2", "vpmaddwd-256", pmaddwd_256, 16);
        read = read_256;
    }
    if (__builtin_cpu_supports("avx512bw")) {
        report_multiplier("avx512", "vpmaddwd-512", pmaddwd_512, 32);
        read = read_512;
    }
    if (__builtin_cpu_supports("avx512vnni")) {
        report_multiplier("avx512", "vpdpwssd-512", vpdpwssd, 32);
        report_multiplier("avx512", "vpdpbusd-512", vpdpbusd, 32);
    }
#else
    report_multiplier("neon", "smlal", smlal, 4);
    report_multiplier("neon", "umlal", umlal, 4);
#endif
    return report_reads(read);
}
