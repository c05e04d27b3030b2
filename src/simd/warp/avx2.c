#include "kernels.h"

#if RF_HAS_X86
#include <immintrin.h>

#define TARGET __attribute__((target("avx2,fma")))
#define LANES 8
#include "x86.h"

INLINE doubles d_fma(doubles a, doubles b, doubles c) {
    return _mm256_fmadd_pd(a, b, c);
}

INLINE floats f_fma(floats a, floats b, floats c) {
    return _mm256_fmadd_ps(a, b, c);
}

INLINE doubles d_floor(doubles value) {
    return _mm256_floor_pd(value);
}

INLINE floats f_floor(floats value) {
    return _mm256_floor_ps(value);
}

INLINE floats f_round(floats value) {
    return _mm256_round_ps(value, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

INLINE floats f_clamp(floats value, float low, float high) {
    return _mm256_min_ps(_mm256_max_ps(value, _mm256_set1_ps(low)), _mm256_set1_ps(high));
}

INLINE ints i_clamp(ints value, int32_t low, int32_t high) {
    return (ints)_mm256_min_epi32(_mm256_max_epi32((__m256i)value, _mm256_set1_epi32(low)), _mm256_set1_epi32(high));
}

INLINE words w_min(words a, words b) {
    return (words)_mm256_min_epu32((__m256i)a, (__m256i)b);
}

INLINE doubles d_from_ints(ints value, int half) {
    return _mm256_cvtepi32_pd(half ? _mm256_extracti128_si256((__m256i)value, 1)
                                   : _mm256_castsi256_si128((__m256i)value));
}

INLINE ints i_from_doubles(doubles low, doubles high) {
    return (ints)_mm256_set_m128i(_mm256_cvttpd_epi32(high), _mm256_cvttpd_epi32(low));
}

INLINE ints i_from_floats(floats value) {
    return (ints)_mm256_cvttps_epi32(value);
}

INLINE unsigned bits_of(ints truths) {
    return (unsigned)_mm256_movemask_ps((__m256)truths);
}

INLINE unsigned bits_within(doubles value, double limit) {
    return (unsigned)_mm256_movemask_pd((__m256d)((value >= 0) & (value < limit)));
}

INLINE bool any_bit(words value) {
    return !_mm256_testz_si256((__m256i)value, (__m256i)value);
}

INLINE words mark_lanes_with(words value, uint32_t bits, uint32_t mark) {
    return (words)_mm256_sign_epi32((__m256i)EACH(words, mark), (__m256i)(value & bits));
}

/* Shuffles stay inside each half of a vector, so the halves of the pixels part here. */
INLINE words load_slots(const uint8_t *origin, const ptrdiff_t *offsets, int index, int count) {
    if (count == 1) return (words)eight_words(origin, offsets);
    if (count == 2) return (words)four_pairs(origin, offsets + 2 * index, offsets + 2 * index + HALF);
    return (words)two_quads(origin + offsets[index], origin + offsets[index + HALF]);
}

INLINE words evens(words a, words b) {
    return (words)_mm256_shuffle_ps((__m256)a, (__m256)b, 0x88);
}

INLINE words odds(words a, words b) {
    return (words)_mm256_shuffle_ps((__m256)a, (__m256)b, 0xdd);
}

INLINE void store_narrow(uint8_t *to, words value, int size) {
    const __m128i bytes = size == 1   ? _mm_setr_epi8(0, 4, 8, 12, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
                          : size == 2 ? _mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 0, 0, 0, 0, 0, 0, 0, 0)
                                      : _mm_setr_epi8(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0);
    const __m256i order = size == 1   ? _mm256_setr_epi32(0, 4, 0, 0, 0, 0, 0, 0)
                          : size == 2 ? _mm256_setr_epi32(0, 1, 4, 5, 0, 0, 0, 0)
                                      : _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 0, 0);
    const __m256i packed =
        _mm256_permutevar8x32_epi32(_mm256_shuffle_epi8((__m256i)value, _mm256_broadcastsi128_si256(bytes)), order);
    if (size > 1) _mm_storeu_si128((void *)to, _mm256_castsi256_si128(packed));
    if (size == 1) _mm_storel_epi64((void *)to, _mm256_castsi256_si128(packed));
    if (size == 3) _mm_storel_epi64((void *)(to + 16), _mm256_extracti128_si256(packed, 1));
}

INLINE words low_bytes(const words *four) {
    const __m256i low = _mm256_packus_epi32((__m256i)(four[0] & 255), (__m256i)(four[1] & 255));
    const __m256i high = _mm256_packus_epi32((__m256i)(four[2] & 255), (__m256i)(four[3] & 255));
    return (words)_mm256_permutevar8x32_epi32(_mm256_packus_epi16(low, high),
                                              _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

#define ISA RF_AVX2
#include "set.h"

const rf_warp_kernels rf_warp_avx2 = {ISA, warp};
#endif
