#include "../cpu.h"
#include "kernels.h"

#if RF_HAS_X86
#include <immintrin.h>

#define TARGET __attribute__((target("avx2,bmi,bmi2,movbe")))
#define INLINE static inline __attribute__((always_inline)) TARGET
#define V(operation) _mm256_##operation

typedef __m256i vec;

INLINE vec load(const void *from) {
    return _mm256_loadu_si256(from);
}

INLINE void store(void *to, vec value) {
    _mm256_storeu_si256(to, value);
}

INLINE vec load_twice(const void *from) {
    return _mm256_broadcastsi128_si256(_mm_loadu_si128(from));
}

INLINE vec load_lanes(const void *low, const void *high) {
    return _mm256_inserti128_si256(_mm256_castsi128_si256(_mm_loadu_si128(low)), _mm_loadu_si128(high), 1);
}

INLINE void store_lanes(void *low, void *high, vec value) {
    _mm_storeu_si128(low, _mm256_castsi256_si128(value));
    _mm_storeu_si128(high, _mm256_extracti128_si256(value, 1));
}

INLINE vec word_pairs(int first, int second) {
    return V(set1_epi32)((int)((uint16_t)first | (uint32_t)second << 16));
}

#include "avx2_colour.h"
#include "avx2_transform.h"
#include "lanes.h"

INLINE vec ones_at(const uint8_t *from) {
    return V(cmpeq_epi8)(load(from), V(set1_epi8)(-1));
}

static TARGET const uint8_t *find_marker(const uint8_t *from, const uint8_t *end) {
    for (; end - from > 64; from += 64) {
        const vec low = ones_at(from) & load(from + 1), high = ones_at(from + 32) & load(from + 33);
        if (_mm256_testz_si256(low | high, low | high)) continue;
        const uint64_t plain = (uint32_t)V(movemask_epi8)(V(cmpeq_epi8)(low, (vec){0})) |
                               (uint64_t)V(movemask_epi8)(V(cmpeq_epi8)(high, (vec){0})) << 32;
        return from + __builtin_ctzll(~plain);
    }
    return rf_jpeg_scalar.find_marker(from, end);
}

static TARGET uint8_t *unstuff(uint8_t *to, const uint8_t *enough, const uint8_t **from, const uint8_t *end) {
    const uint8_t *at = *from;
    while (to < enough && end - at > 64) {
        const uint64_t ones = (uint32_t)V(movemask_epi8)(ones_at(at)) | (uint64_t)V(movemask_epi8)(ones_at(at + 32))
                                                                            << 32;
        store(to, load(at));
        store(to + 32, load(at + 32));
        if (!ones) {
            at += 64, to += 64;
            continue;
        }
        const int plain = __builtin_ctzll(ones);
        at += plain, to += plain;
        if (at[1]) break;
        at += 2, to++;
    }
    *from = at;
    return rf_jpeg_scalar.unstuff(to, enough, from, end);
}

const rf_jpeg_kernels rf_jpeg_avx2 = {find_marker, unstuff, run_lanes, transform, colour};
#endif
