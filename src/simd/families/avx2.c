#include "../cpu.h"
#include "kernels.h"

#if RF_HAS_X86
#include <immintrin.h>

#define TARGET __attribute__((target("avx2,f16c")))
#define WIDTH 32
#define PAIR_SIGN (-1) /* weights are int8 */
#include "lanes.h"

typedef __m256i vec;

INLINE bytes load_blocks(const uint8_t *first, const uint8_t *second) {
    return (bytes)_mm256_loadu2_m128i((const void *)second, (const void *)first);
}

INLINE void store_blocks(uint8_t *first, uint8_t *second, bytes value) {
    _mm_storeu_si128((void *)first, _mm256_castsi256_si128((vec)value));
    _mm_storeu_si128((void *)second, _mm256_extracti128_si256((vec)value, 1));
}

INLINE bytes pick(bytes from, bytes places) {
    return (bytes)_mm256_shuffle_epi8((vec)from, (vec)places);
}

INLINE ints zip_ints(ints a, ints b, int half) {
    return (ints)(half ? _mm256_unpackhi_epi32((vec)a, (vec)b) : _mm256_unpacklo_epi32((vec)a, (vec)b));
}

INLINE ints zip_int_pairs(ints a, ints b, int half) {
    return (ints)(half ? _mm256_unpackhi_epi64((vec)a, (vec)b) : _mm256_unpacklo_epi64((vec)a, (vec)b));
}

INLINE words words_of(ints low, ints high) {
    return (words)_mm256_permute4x64_epi64(_mm256_packus_epi32((vec)low, (vec)high), 0xd8);
}

INLINE bytes bytes_of_words(words low, words high) {
    return (bytes)_mm256_permute4x64_epi64(_mm256_packus_epi16((vec)low, (vec)high), 0xd8);
}

INLINE bytes bytes_of_ints(const ints *quarters) {
    const vec low = _mm256_packs_epi32((vec)quarters[0], (vec)quarters[1]);
    const vec high = _mm256_packs_epi32((vec)quarters[2], (vec)quarters[3]);
    return (bytes)_mm256_permutevar8x32_epi32(_mm256_packus_epi16(low, high), (vec)(ints){0, 4, 1, 5, 2, 6, 3, 7});
}

INLINE ints load_words(const uint8_t *from) {
    return (ints)_mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)from));
}

INLINE void store_words(uint8_t *to, ints values) {
    _mm_storeu_si128((void *)to, _mm256_castsi256_si128((vec)words_of(values, values)));
}

INLINE void store_float16(uint8_t *to, floats values) {
    _mm_storeu_si128((void *)to, _mm256_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT));
}

INLINE doubles widened(__m128i values, bool are_floats) {
    return are_floats ? _mm256_cvtps_pd((__m128)values) : _mm256_cvtepi32_pd(values);
}

INLINE doubles load_doubles(const uint8_t *from, rf_family family) {
    if (family == RF_FAMILY_UINT16) return widened(_mm_cvtepu16_epi32(_mm_loadl_epi64((const void *)from)), false);
    return widened(_mm_loadu_si128((const void *)from), family == RF_FAMILY_FLOAT32);
}

INLINE doubles doubles_of(ints values, int half, bool are_floats) {
    return widened(half ? _mm256_extracti128_si256((vec)values, 1) : _mm256_castsi256_si128((vec)values), are_floats);
}

INLINE floats floats_of(doubles low, doubles high) {
    return _mm256_set_m128(_mm256_cvtpd_ps(high), _mm256_cvtpd_ps(low));
}

INLINE ints truncated(doubles low, doubles high) {
    return (ints)_mm256_set_m128i(_mm256_cvttpd_epi32(high), _mm256_cvttpd_epi32(low));
}

INLINE ints rounded(floats values) {
    return (ints)_mm256_cvtps_epi32(values);
}

INLINE ints byte_product(ints byte_values, ints weights) {
    return (ints)_mm256_madd_epi16((vec)byte_values, (vec)weights);
}

INLINE words high_product(words a, words b) {
    return (words)_mm256_mulhi_epu16((vec)a, (vec)b);
}

INLINE words weigh_pairs(bytes values, bytes weights) {
    return (words)_mm256_maddubs_epi16((vec)values, (vec)weights);
}

#define SET rf_families_avx2
#include "set.h"
#endif
