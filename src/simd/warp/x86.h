/* Loads from scattered places, of which both x86 sets build load_slots(). A broadcast from memory and a blend leave
 * the shuffle units free. */
#ifndef RF_WARP_X86_H
#define RF_WARP_X86_H

#include "lanes.h"

INLINE __m256i four_words(const uint8_t *origin, const ptrdiff_t *offsets, bool high) {
    __m256i each[4];
    RF_UNROLLED_FOR (int k = 0; k < 4; k++) each[k] = _mm256_set1_epi32(AT(int32_t, origin + offsets[4 * high + k]));
    return _mm256_blend_epi32(_mm256_blend_epi32(each[0], each[1], 0x22), _mm256_blend_epi32(each[2], each[3], 0x88),
                              0xcc);
}

INLINE __m256i eight_words(const uint8_t *origin, const ptrdiff_t *offsets) {
    return _mm256_blend_epi32(four_words(origin, offsets, false), four_words(origin, offsets, true), 0xf0);
}

/* Two pairs of words for each half of the vector. */
INLINE __m256i four_pairs(const uint8_t *origin, const ptrdiff_t *low, const ptrdiff_t *high) {
    __m256i each[4];
    RF_UNROLLED_FOR (int k = 0; k < 4; k++)
        each[k] = _mm256_set1_epi64x(AT(int64_t, origin + (k < 2 ? low : high)[k % 2]));
    return _mm256_blend_epi32(_mm256_blend_epi32(each[0], each[1], 0x0c), _mm256_blend_epi32(each[2], each[3], 0xc0),
                              0xf0);
}

INLINE __m256i two_quads(const uint8_t *low, const uint8_t *high) {
    return _mm256_set_m128i(_mm_loadu_si128((const void *)high), _mm_loadu_si128((const void *)low));
}

#endif
