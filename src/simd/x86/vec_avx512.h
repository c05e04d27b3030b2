/* The vector layer of the AVX-512 set; vec_avx2.h explains each operation. */
#ifndef RF_VEC_AVX512_H
#define RF_VEC_AVX512_H

#include "../../common.h"

#ifdef RF_EMULATE_AVX512
#include "emulated_avx512.h"
#else
#include <immintrin.h>
#define TARGET __attribute__((target("avx2,fma,f16c,avx512f,avx512dq,avx512bw,avx512vl,avx512vnni")))
#endif

#define INLINE static inline __attribute__((always_inline)) TARGET
#define V(operation) _mm512_##operation
#define V_BITS(operation) _mm512_##operation##_si512

typedef __m512i vec;
typedef __m512 vec_float;
enum { LANES = 4, VEC_BYTES = 64, VEC_INTS = 16, MULTIPLY_ADD_IS_ONE_STEP = 1 };

INLINE vec v_load(const void *from) {
    return _mm512_loadu_si512(from);
}

INLINE void v_store(void *to, vec value) {
    _mm512_storeu_si512(to, value);
}

INLINE __mmask64 first_bytes(size_t bytes) {
    return bytes < VEC_BYTES ? (1ull << bytes) - 1 : ~0ull;
}

INLINE vec v_load_part(const void *from, size_t bytes) {
    return _mm512_maskz_loadu_epi8(first_bytes(bytes), from);
}

INLINE void v_store_part(void *to, vec value, size_t bytes) {
    _mm512_mask_storeu_epi8(to, first_bytes(bytes), value);
}

INLINE vec v_each_lane(__m128i lane) {
    return _mm512_broadcast_i32x4(lane);
}

INLINE vec v_load_lanes(const uint8_t *const *rows, ptrdiff_t at) {
    vec lanes = _mm512_castsi128_si512(_mm_loadu_si128((const void *)(rows[0] + at)));
    lanes = _mm512_inserti32x4(lanes, _mm_loadu_si128((const void *)(rows[4] + at)), 1);
    lanes = _mm512_inserti32x4(lanes, _mm_loadu_si128((const void *)(rows[8] + at)), 2);
    return _mm512_inserti32x4(lanes, _mm_loadu_si128((const void *)(rows[12] + at)), 3);
}

INLINE void v_load_lanes_twice(vec *first, vec *second, const uint8_t *const *rows, ptrdiff_t at, int distance) {
    const vec pick = _mm512_setr_epi32(0, 1, 2, 3, 8, 9, 10, 11, 16, 17, 18, 19, 24, 25, 26, 27);
    vec two[2];
    RF_UNROLLED_FOR (int i = 0; i < 2; i++) {
        two[i] = _mm512_castsi256_si512(_mm256_loadu_si256((const void *)(rows[8 * i] + at)));
        two[i] = _mm512_inserti64x4(two[i], _mm256_loadu_si256((const void *)(rows[8 * i + 4] + at)), 1);
    }
    *first = _mm512_permutex2var_epi32(two[0], pick, two[1]);
    *second = _mm512_permutex2var_epi32(two[0], _mm512_add_epi32(pick, _mm512_set1_epi32(distance / 4)), two[1]);
}

typedef struct {
    vec skipped, order;
    __mmask64 bytes;
} v_quads;

INLINE v_quads v_quads_of(int step, bool backwards) {
    int32_t order[VEC_INTS];
    for (int i = 0; i < VEC_INTS; i++) order[i] = (backwards ? 3 - i / 4 : i / 4) * step + i % 4;
    return (v_quads){_mm512_setzero_si512(), v_load(order), first_bytes((size_t)step * VEC_INTS)};
}

INLINE vec v_load_quads(const uint8_t *from, const v_quads *quads) {
    return _mm512_permutexvar_epi32(quads->order, _mm512_maskz_loadu_epi8(quads->bytes, from));
}

INLINE vec v_multiply_add(vec sum, vec a, vec b) {
#if defined(__clang__) || defined(RF_EMULATE_AVX512)
    return _mm512_dpwssd_epi32(sum, a, b);
#else /* Given the intrinsic, gcc 12 copies the sum to another register and back. */
    __asm__("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(b), "v"(a));
    return sum;
#endif
}

INLINE vec v_settled(vec sum) {
#ifndef RF_EMULATE_AVX512
    __asm__("" : "+v"(sum));
#endif
    return sum;
}

INLINE vec v_blend_words(vec low, vec high) {
    return _mm512_mask_blend_epi16(0xaaaaaaaa, low, high);
}

INLINE void v_transpose_lanes(vec *to, const vec *from) {
    vec low01 = _mm512_shuffle_i32x4(from[0], from[1], 0x44), high01 = _mm512_shuffle_i32x4(from[0], from[1], 0xee);
    vec low23 = _mm512_shuffle_i32x4(from[2], from[3], 0x44), high23 = _mm512_shuffle_i32x4(from[2], from[3], 0xee);
    to[0] = _mm512_shuffle_i32x4(low01, low23, 0x88);
    to[1] = _mm512_shuffle_i32x4(low01, low23, 0xdd);
    to[2] = _mm512_shuffle_i32x4(high01, high23, 0x88);
    to[3] = _mm512_shuffle_i32x4(high01, high23, 0xdd);
}

INLINE vec v_unscramble(vec packed) {
    return _mm512_permutexvar_epi32(_mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15), packed);
}

INLINE vec v_unscramble_three(vec packed, int first) {
    const vec order = _mm512_setr_epi32(0, 4, 8, 0, 12, 1, 5, 0, 9, 13, 2, 0, 6, 10, 14, 0);
    return _mm512_permutexvar_epi32(_mm512_add_epi32(order, _mm512_set1_epi32(first)), packed);
}

INLINE bool v_all_ones(vec value) {
    return _mm512_cmpeq_epi32_mask(value, _mm512_set1_epi8(-1)) == 0xffff;
}

INLINE vec v_zero_bytes_to_255(vec value) {
    return _mm512_mask_mov_epi8(value, _mm512_cmpeq_epi8_mask(value, _mm512_setzero_si512()), _mm512_set1_epi8(-1));
}

INLINE vec v_load_bytes_as_ints(const uint8_t *from) {
    return _mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)from));
}

INLINE vec v_look_up(const uint32_t *table, vec index) {
    return _mm512_i32gather_epi32(index, table, 4);
}

INLINE vec v_float_bits(vec_float value) {
    return _mm512_castps_si512(value);
}

INLINE void v_store_low_halves(void *to, vec value) {
    _mm256_storeu_si256(to, _mm512_cvtepi32_epi16(value));
}

INLINE void v_store_float16(void *to, vec_float value) {
    _mm256_storeu_si256(to, _mm512_cvtps_ph(value, _MM_FROUND_TO_NEAREST_INT));
}

#endif
