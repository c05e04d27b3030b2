/* The vector layer of the AVX2 set. A vector is LANES independent 16-byte lanes. */
#ifndef RF_VEC_AVX2_H
#define RF_VEC_AVX2_H

#include <immintrin.h>

#include "../../common.h"

#define TARGET __attribute__((target("avx2,fma,f16c")))
#define INLINE static inline __attribute__((always_inline)) TARGET
#define V(operation) _mm256_##operation
#define V_BITS(operation) _mm256_##operation##_si256

typedef __m256i vec;
typedef __m256 vec_float;
enum { LANES = 2, VEC_BYTES = 32, VEC_INTS = 8, MULTIPLY_ADD_IS_ONE_STEP = 0 };

INLINE vec v_load(const void *from) {
    return _mm256_loadu_si256(from);
}

INLINE void v_store(void *to, vec value) {
    _mm256_storeu_si256(to, value);
}

INLINE vec v_load_part(const void *from, size_t bytes) {
    uint8_t copy[VEC_BYTES] = {0};
    memcpy(copy, from, bytes);
    return v_load(copy);
}

/* Two overlapping stores, of the largest size that fits. */
INLINE void v_store_part(void *to, vec value, size_t bytes) {
    uint8_t copy[VEC_BYTES], *end = (uint8_t *)to + bytes;
    v_store(copy, value);
    RF_UNROLLED_FOR (size_t size = VEC_BYTES; size; size /= 2) {
        if (bytes < size) continue;
        memcpy(to, copy, size);
        if (size < VEC_BYTES) memcpy(end - size, copy + bytes - size, size);
        return;
    }
}

INLINE vec v_each_lane(__m128i lane) {
    return _mm256_broadcastsi128_si256(lane);
}

INLINE vec v_load_two_blocks(const void *first, const void *second) {
    return _mm256_inserti128_si256(_mm256_castsi128_si256(_mm_loadu_si128(first)), _mm_loadu_si128(second), 1);
}

/* Lane i is the block at rows[4 * i] + at. */
INLINE vec v_load_lanes(const uint8_t *const *rows, ptrdiff_t at) {
    return v_load_two_blocks(rows[0] + at, rows[4] + at);
}

/* The lanes at `at` and at `at + distance`, a multiple of 4 up to 16. May read 32 bytes from `at`. */
INLINE void v_load_lanes_twice(vec *first, vec *second, const uint8_t *const *rows, ptrdiff_t at, int distance) {
    *first = v_load_lanes(rows, at);
    *second = v_load_lanes(rows, at + distance);
}

/* How to load VEC_INTS pixels of 3 or 4 bytes, and no other byte. Each lane gets four, after `skipped` bytes. */
typedef struct {
    vec skipped;
    ptrdiff_t at[LANES];
} v_quads;

INLINE v_quads v_quads_of(int step, bool backwards) {
    const int second = 8 * step - 16, skipped = 4 * step - second;
    const __m128i none = _mm_setzero_si128(), some = _mm_set1_epi32(skipped);
    return backwards ? (v_quads){_mm256_setr_m128i(some, none), {second, 0}}
                     : (v_quads){_mm256_setr_m128i(none, some), {0, second}};
}

INLINE vec v_load_quads(const uint8_t *from, const v_quads *quads) {
    return v_load_two_blocks(from + quads->at[0], from + quads->at[1]);
}

/* sum + a0 * b0 + a1 * b1, for the two int16 of each int32. */
INLINE vec v_multiply_add(vec sum, vec a, vec b) {
    __asm__("vpaddd %1, %0, %0" : "+x"(sum) : "x"(_mm256_madd_epi16(a, b))); /* see v_settled */
    return sum;
}

/* Hides where a sum came from. Where gcc sees a loop's sum used as two types, it keeps a copy for
 * each, and moves one to the other in every turn. */
INLINE vec v_settled(vec sum) {
    __asm__("" : "+x"(sum));
    return sum;
}

/* In each int32, the low int16 of one and the high int16 of the other. */
INLINE vec v_blend_words(vec low, vec high) {
    return _mm256_blend_epi16(low, high, 0xaa);
}

/* Lane j of to[i] is lane i of from[j]. */
INLINE void v_transpose_lanes(vec *to, const vec *from) {
    to[0] = _mm256_inserti128_si256(from[0], _mm256_castsi256_si128(from[1]), 1);
    to[1] = _mm256_permute2x128_si256(from[0], from[1], 0x31);
}

/* Packing four vectors takes a lane of each in turn. This puts the bytes back in order. */
INLINE vec v_unscramble(vec packed) {
    return _mm256_permutevar8x32_epi32(packed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

/* The same for three of the four, from the first or second on, with 12 bytes to a lane. */
INLINE vec v_unscramble_three(vec packed, int first) {
    const vec order = _mm256_add_epi32(_mm256_setr_epi32(0, 4, 1, 0, 5, 2, 6, 0), _mm256_set1_epi32(first));
    return _mm256_permutevar8x32_epi32(packed, order);
}

INLINE bool v_all_ones(vec value) {
    return _mm256_testc_si256(value, _mm256_set1_epi8(-1));
}

INLINE vec v_zero_bytes_to_255(vec value) {
    return _mm256_or_si256(value, _mm256_cmpeq_epi8(value, _mm256_setzero_si256()));
}

INLINE vec v_load_bytes_as_ints(const uint8_t *from) {
    return _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)from));
}

INLINE vec v_look_up(const uint32_t *table, vec index) {
    return _mm256_i32gather_epi32((const int *)table, index, 4);
}

INLINE vec v_float_bits(vec_float value) {
    return _mm256_castps_si256(value);
}

INLINE void v_store_low_halves(void *to, vec value) {
    _mm_storeu_si128(to, _mm_packus_epi32(_mm256_castsi256_si128(value), _mm256_extracti128_si256(value, 1)));
}

INLINE void v_store_float16(void *to, vec_float value) {
    _mm_storeu_si128(to, _mm256_cvtps_ph(value, _MM_FROUND_TO_NEAREST_INT));
}

#endif
