#include "kernels.h"

#if RF_HAS_X86
#ifdef RF_EMULATE_AVX512
#include "../x86/emulated_avx512.h"
#else
#include <immintrin.h>
#define TARGET __attribute__((target("avx2,fma,avx512f,avx512dq,avx512bw,avx512vl")))
#endif

#define LANES 16
#include "x86.h"

INLINE doubles d_fma(doubles a, doubles b, doubles c) {
    return _mm512_fmadd_pd(a, b, c);
}

INLINE floats f_fma(floats a, floats b, floats c) {
    return _mm512_fmadd_ps(a, b, c);
}

INLINE doubles d_floor(doubles value) {
    return _mm512_roundscale_pd(value, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
}

INLINE floats f_floor(floats value) {
    return _mm512_roundscale_ps(value, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
}

INLINE floats f_round(floats value) {
    return _mm512_roundscale_ps(value, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

INLINE floats f_clamp(floats value, float low, float high) {
    return _mm512_min_ps(_mm512_max_ps(value, _mm512_set1_ps(low)), _mm512_set1_ps(high));
}

INLINE ints i_clamp(ints value, int32_t low, int32_t high) {
    return (ints)_mm512_min_epi32(_mm512_max_epi32((__m512i)value, _mm512_set1_epi32(low)), _mm512_set1_epi32(high));
}

INLINE words w_min(words a, words b) {
    return (words)_mm512_min_epu32((__m512i)a, (__m512i)b);
}

INLINE doubles d_from_ints(ints value, int half) {
    return _mm512_cvtepi32_pd(half ? _mm512_extracti64x4_epi64((__m512i)value, 1)
                                   : _mm512_castsi512_si256((__m512i)value));
}

INLINE __m512i joined(__m256i low, __m256i high) {
    return _mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
}

INLINE ints i_from_doubles(doubles low, doubles high) {
    return (ints)joined(_mm512_cvttpd_epi32(low), _mm512_cvttpd_epi32(high));
}

INLINE ints i_from_floats(floats value) {
    return (ints)_mm512_cvttps_epi32(value);
}

INLINE unsigned bits_of(ints truths) {
    return _mm512_movepi32_mask((__m512i)truths);
}

INLINE unsigned bits_within(doubles value, double limit) {
    return _mm512_cmp_pd_mask(value, _mm512_setzero_pd(), _CMP_GE_OQ) &
           _mm512_cmp_pd_mask(value, _mm512_set1_pd(limit), _CMP_LT_OQ);
}

INLINE bool any_bit(words value) {
    return _mm512_test_epi32_mask((__m512i)value, (__m512i)value);
}

INLINE words mark_lanes_with(words value, uint32_t bits, uint32_t mark) {
    return (words)_mm512_maskz_mov_epi32(_mm512_test_epi32_mask((__m512i)value, _mm512_set1_epi32((int32_t)bits)),
                                         _mm512_set1_epi32((int32_t)mark));
}

INLINE words load_slots(const uint8_t *origin, const ptrdiff_t *offsets, int index, int count) {
    const ptrdiff_t *at = offsets + index * LANES / count;
    if (count == 1) return (words)joined(eight_words(origin, at), eight_words(origin, at + HALF));
    if (count == 2) return (words)joined(four_pairs(origin, at, at + 2), four_pairs(origin, at + 4, at + 6));
    return (words)joined(two_quads(origin + at[0], origin + at[1]), two_quads(origin + at[2], origin + at[3]));
}

INLINE words evens(words a, words b) {
    return (words)_mm512_permutex2var_epi32((__m512i)a, (__m512i)(lane_numbers() * 2), (__m512i)b);
}

INLINE words odds(words a, words b) {
    return (words)_mm512_permutex2var_epi32((__m512i)a, (__m512i)(lane_numbers() * 2 + 1), (__m512i)b);
}

INLINE void store_narrow(uint8_t *to, words value, int size) {
    if (size == 1) {
        _mm_storeu_si128((void *)to, _mm512_cvtepi32_epi8((__m512i)value));
    } else if (size == 2) {
        _mm256_storeu_si256((void *)to, _mm512_cvtepi32_epi16((__m512i)value));
    } else {
        const __m128i threes = _mm_setr_epi8(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0);
        const __m512i packed =
            _mm512_permutexvar_epi32(_mm512_setr_epi32(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0),
                                     _mm512_shuffle_epi8((__m512i)value, _mm512_broadcast_i32x4(threes)));
        _mm256_storeu_si256((void *)to, _mm512_castsi512_si256(packed));
        _mm_storeu_si128((void *)(to + 32), _mm512_extracti32x4_epi32(packed, 2));
    }
}

INLINE words low_bytes(const words *four) {
    const __m512i low = _mm512_packus_epi32((__m512i)(four[0] & 255), (__m512i)(four[1] & 255));
    const __m512i high = _mm512_packus_epi32((__m512i)(four[2] & 255), (__m512i)(four[3] & 255));
    return (words)_mm512_permutexvar_epi32(_mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15),
                                           _mm512_packus_epi16(low, high));
}

#define ISA RF_AVX512
#include "set.h"

const rf_warp_kernels rf_warp_avx512 = {ISA, warp};
#endif
