/* Splitting, joining and mirroring rows. Memory sets their pace, so the AVX-512 set uses them too. */
#include "../../cpu.h"
#include "avx2.h"

#if RF_HAS_X86
#include "../../x86/vec_avx2.h"

INLINE vec shuffled(vec value, __m128i places) {
    return V(shuffle_epi8)(value, v_each_lane(places));
}

/* Three blocks hold 16 pixels of 3 bytes. At any place, each of them has another channel, so two blends collect one. */
INLINE vec by_thirds(const vec *blocks, int first) {
    static const int8_t every_third[] = {0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0, -1};
    const vec second = v_each_lane(_mm_loadu_si128((const void *)(every_third + 1)));
    const vec third = v_each_lane(_mm_loadu_si128((const void *)every_third));
    return V(blendv_epi8)(V(blendv_epi8)(blocks[first], blocks[(first + 2) % 3], second), blocks[(first + 1) % 3],
                          third);
}

/* Each lane takes 16 pixels. */
INLINE void split_vector(vec *planes, const uint8_t *from, int step) {
    vec v[RF_MOST_CHANNELS];
    RF_UNROLLED_FOR (int i = 0; i < step; i++)
        v[i] = v_load_two_blocks(from + i * RF_BLOCK, from + (step + i) * RF_BLOCK);
    if (step == 2) {
        const vec low = V(set1_epi16)(255);
        planes[0] = V(packus_epi16)(V_BITS(and)(v[0], low), V_BITS(and)(v[1], low));
        planes[1] = V(packus_epi16)(V(srli_epi16)(v[0], 8), V(srli_epi16)(v[1], 8));
    } else if (step == 3) {
        planes[0] = shuffled(by_thirds(v, 0), _mm_setr_epi8(0, 3, 6, 9, 12, 15, 2, 5, 8, 11, 14, 1, 4, 7, 10, 13));
        planes[1] = shuffled(by_thirds(v, 1), _mm_setr_epi8(1, 4, 7, 10, 13, 0, 3, 6, 9, 12, 15, 2, 5, 8, 11, 14));
        planes[2] = shuffled(by_thirds(v, 2), _mm_setr_epi8(2, 5, 8, 11, 14, 1, 4, 7, 10, 13, 0, 3, 6, 9, 12, 15));
    } else {
        RF_UNROLLED_FOR (int i = 0; i < 4; i++)
            v[i] = shuffled(v[i], _mm_setr_epi8(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15));
        RF_UNROLLED_FOR (int c = 0; c < 4; c += 2) {
            const vec front = c ? V(unpackhi_epi32)(v[0], v[1]) : V(unpacklo_epi32)(v[0], v[1]);
            const vec back = c ? V(unpackhi_epi32)(v[2], v[3]) : V(unpacklo_epi32)(v[2], v[3]);
            planes[c] = V(unpacklo_epi64)(front, back);
            planes[c + 1] = V(unpackhi_epi64)(front, back);
        }
    }
}

INLINE void split_row(uint8_t *const *restrict planes, const uint8_t *from, size_t pixels, int step) {
    RF_EACH_RUN (x, pixels, VEC_BYTES) {
        vec values[RF_MOST_CHANNELS];
        split_vector(values, from + x * step, step);
        RF_UNROLLED_FOR (int c = 0; c < step; c++)
            if (c < 3 || planes[c]) v_store(planes[c] + x, values[c]);
    }
}

TARGET void rf_split_avx2(uint8_t *const *planes, const uint8_t *from, size_t pixels, int step) {
    if (pixels < VEC_BYTES)
        rf_kernels_scalar.split(planes, from, pixels, step);
    else if (step == 2)
        split_row(planes, from, pixels, 2);
    else if (step == 3)
        split_row(planes, from, pixels, 3);
    else
        split_row(planes, from, pixels, 4);
}

INLINE void join_vector(uint8_t *to, vec *planes, int step) {
    vec v[RF_MOST_CHANNELS];
    if (step == 3) {
        planes[0] = shuffled(planes[0], _mm_setr_epi8(0, 11, 6, 1, 12, 7, 2, 13, 8, 3, 14, 9, 4, 15, 10, 5));
        planes[1] = shuffled(planes[1], _mm_setr_epi8(5, 0, 11, 6, 1, 12, 7, 2, 13, 8, 3, 14, 9, 4, 15, 10));
        planes[2] = shuffled(planes[2], _mm_setr_epi8(10, 5, 0, 11, 6, 1, 12, 7, 2, 13, 8, 3, 14, 9, 4, 15));
        const vec reordered[3] = {planes[0], planes[2], planes[1]};
        RF_UNROLLED_FOR (int i = 0; i < 3; i++) v[i] = by_thirds(reordered, (3 - i) % 3);
    } else {
        v[0] = V(unpacklo_epi8)(planes[0], planes[1]);
        v[step / 2] = V(unpackhi_epi8)(planes[0], planes[1]);
        RF_UNROLLED_FOR (int i = 0; i < 2 * step - 4; i += 2) {
            const vec rest = i ? V(unpackhi_epi8)(planes[2], planes[3]) : V(unpacklo_epi8)(planes[2], planes[3]);
            v[i + 1] = V(unpackhi_epi16)(v[i], rest);
            v[i] = V(unpacklo_epi16)(v[i], rest);
        }
    }
    /* The row is the first lanes of all these, and then the second lanes. */
    RF_UNROLLED_FOR (int i = 0; i < 2 * step; i += 2) {
        const vec a = v[i % step], b = v[(i + 1) % step];
        v_store(to + i * RF_BLOCK, i + 1 < step ? V_BITS(permute2x128)(a, b, 0x20)
                                   : i < step   ? V(blend_epi32)(a, b, 0xf0)
                                                : V_BITS(permute2x128)(a, b, 0x31));
    }
}

INLINE void join_row(uint8_t *to, uint8_t *const *restrict planes, size_t pixels, int step) {
    RF_EACH_RUN (x, pixels, VEC_BYTES) {
        vec values[RF_MOST_CHANNELS];
        RF_UNROLLED_FOR (int c = 0; c < step; c++)
            values[c] = c < 3 || planes[c] ? v_load(planes[c] + x) : V(set1_epi8)(-1);
        join_vector(to + x * step, values, step);
    }
}

TARGET void rf_join_avx2(uint8_t *to, uint8_t *const *planes, size_t pixels, int step) {
    if (pixels < VEC_BYTES)
        rf_kernels_scalar.join(to, planes, pixels, step);
    else if (step == 2)
        join_row(to, planes, pixels, 2);
    else if (step == 3)
        join_row(to, planes, pixels, 3);
    else
        join_row(to, planes, pixels, 4);
}

/* Five pixels to a block. Its last byte belongs to the next pixel, which is written later. */
INLINE void mirror_triples(uint8_t *to, const uint8_t *from, size_t n) {
    const __m128i places = _mm_setr_epi8(13, 14, 15, 10, 11, 12, 7, 8, 9, 4, 5, 6, 1, 2, 3, 0);
    for (; n >= RF_BLOCK; n -= 15, to += 15)
        _mm_storeu_si128((void *)to, _mm_shuffle_epi8(_mm_loadu_si128((const void *)(from + n - RF_BLOCK)), places));
    for (; n; n -= 3, to += 3) memcpy(to, from + n - 3, 3);
}

INLINE vec backwards(const uint8_t *from, __m128i places) {
    return shuffled(v_load_two_blocks(from + RF_BLOCK, from), places);
}

TARGET void rf_mirror_avx2(uint8_t *to, const uint8_t *from, const rf_mirroring *job) {
    const rf_mirroring m = *job;
    const size_t n = m.pixels * m.pixel_bytes;
    if (m.pixel_bytes == 3) {
        for (int y = 0; y < m.rows; y++) mirror_triples(to + y * m.to_pitch, from + y * m.from_pitch, n);
    } else if (n < VEC_BYTES || RF_BLOCK % m.pixel_bytes) {
        rf_kernels_scalar.mirror(to, from, job);
    } else {
        const __m128i places = _mm_xor_si128(_mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15),
                                             _mm_set1_epi8((char)(RF_BLOCK - m.pixel_bytes)));
        for (int y = 0; y < m.rows; y++) {
            const uint8_t *last = from + y * m.from_pitch + n - VEC_BYTES;
            uint8_t *row = to + y * m.to_pitch;
            for (size_t x = 0; x < n - VEC_BYTES; x += VEC_BYTES) v_store(row + x, backwards(last - x, places));
            v_store(row + n - VEC_BYTES, backwards(from + y * m.from_pitch, places));
        }
    }
}
#endif
