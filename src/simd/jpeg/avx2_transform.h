/* The inverse DCT of two blocks at once, one in each lane. A pass takes pairs of inputs, as words side by side. */

#define BLEND V(blend_epi16)
#define WORD(k) (0x0100 + (k) % 8 * 0x0202)
#define WORDS(a, b, c, d, e, f, g, h) WORD(a), WORD(b), WORD(c), WORD(d), WORD(e), WORD(f), WORD(g), WORD(h)
#define IN_ORDER(...) V(setr_epi16)(WORDS(__VA_ARGS__), WORDS(__VA_ARGS__))
/* The coefficients with these zigzag numbers: those of the mask from `second`, and the others from `first`. */
#define GATHER(first, second, mask, ...) \
    BLEND(V(shuffle_epi8)(first, IN_ORDER(__VA_ARGS__)), V(shuffle_epi8)(second, IN_ORDER(__VA_ARGS__)), mask)

/* From zigzag order to rows 0 and 4, 2 and 6, 1 and 3, 5 and 7: first of columns 0, 2, 1, 3, then of 4, 6, 5, 7.
 * Sources whose wanted words do not collide are blended first, and share a shuffle. */
INLINE void pair_rows(vec pairs[2][4], const vec z[8]) {
    pairs[0][0] = GATHER(BLEND(BLEND(z[0], z[1], 0x04), z[2], 0x88), z[4], 0x80, 0, 10, 5, 23, 1, 19, 6, 32);
    pairs[0][1] =
        GATHER(BLEND(BLEND(BLEND(z[0], z[1], 0x11), z[2], 0x22), z[5], 0x80), z[4], 0x28, 3, 21, 12, 37, 8, 34, 17, 47);
    pairs[0][2] = GATHER(BLEND(BLEND(z[0], z[1], 0x2a), z[3], 0x01), z[2], 0x08, 2, 9, 7, 18, 4, 11, 13, 24);
    pairs[0][3] = GATHER(BLEND(z[2], z[6], 0x03), z[4], 0x66, 20, 35, 33, 48, 22, 36, 38, 49);
    pairs[1][0] = GATHER(BLEND(BLEND(z[1], z[3], 0x18), z[5], 0x20), BLEND(z[4], z[6], 0x50), 0x8a, 14, 39, 27, 52, 15,
                         45, 28, 54);
    pairs[1][1] = GATHER(BLEND(BLEND(z[3], z[6], 0x04), z[7], 0x29), z[5], 0x44, 25, 50, 41, 59, 30, 56, 43, 61);
    pairs[1][2] = GATHER(BLEND(z[2], z[3], 0xa4), BLEND(z[5], z[6], 0x20), 0xe8, 16, 31, 29, 44, 26, 40, 42, 53);
    pairs[1][3] = GATHER(BLEND(z[5], z[6], 0x88), z[7], 0xea, 46, 57, 55, 62, 51, 58, 60, 63);
}

INLINE vec weigh(vec pair, int output, int first, int second) {
    return V(madd_epi16)(pair, word_pairs(rf_cosines[output][first], rf_cosines[output][second]));
}

/* The pairs hold inputs 0 and 4, 2 and 6, 1 and `with_1`, and the other odd input and 7. */
INLINE void transform_pass(vec sums[8], const vec pairs[4], const int with_1, int offset) {
    vec even[4];
    RF_UNROLLED_FOR (int i = 0; i < 2; i++) {
        const vec outer = V(add_epi32)(weigh(pairs[0], i, 0, 4), V(set1_epi32)(offset)),
                  inner = weigh(pairs[1], i, 2, 6);
        even[i] = V(add_epi32)(outer, inner);
        even[3 - i] = V(sub_epi32)(outer, inner);
    }
    RF_UNROLLED_FOR (int i = 0; i < 4; i++) {
        const vec odd = V(add_epi32)(weigh(pairs[2], i, 1, with_1), weigh(pairs[3], i, 8 - with_1, 7));
        sums[i] = V(add_epi32)(even[i], odd);
        sums[7 - i] = V(sub_epi32)(even[i], odd);
    }
}

/* The 16 bits above `shift` of each sum, side by side. */
INLINE vec pair_up(vec first, vec second, const int shift) {
    return BLEND(V(srli_epi32)(first, shift), shift == 16 ? second : V(slli_epi32)(second, 16 - shift), 0xaa);
}

INLINE void transpose_pairs(vec to[4], const vec from[4]) {
    const vec low[2] = {V(unpacklo_epi32)(from[0], from[1]), V(unpacklo_epi32)(from[2], from[3])};
    const vec high[2] = {V(unpackhi_epi32)(from[0], from[1]), V(unpackhi_epi32)(from[2], from[3])};
    to[0] = V(unpacklo_epi64)(low[0], low[1]);
    to[1] = V(unpackhi_epi64)(low[0], low[1]);
    to[2] = V(unpacklo_epi64)(high[0], high[1]);
    to[3] = V(unpackhi_epi64)(high[0], high[1]);
}

/* The second pass, for four rows. Returns its samples plus 512, all ORed together. */
INLINE vec finish_rows(uint8_t *to, ptrdiff_t pitch, const vec rows[4]) {
    vec pairs[4], sums[8], words[4], seen = {0};
    transpose_pairs(pairs, rows);
    transform_pass(sums, pairs, 5, (2 * 512 + 1) << (RF_ROW_SHIFT - 1));
    RF_UNROLLED_FOR (int i = 0; i < 4; i++) {
        const vec raised = V(srli_epi16)(pair_up(sums[2 * i], sums[2 * i + 1], 16), RF_ROW_SHIFT - 16);
        seen |= raised;
        words[i] = V(sub_epi16)(raised, V(set1_epi16)(512 - 128));
    }
    const vec even = V(packus_epi16)(words[0], words[2]), odd = V(packus_epi16)(words[1], words[3]);
    const vec left = V(unpacklo_epi16)(even, odd), right = V(unpackhi_epi16)(even, odd);
    store_lanes(to, to + pitch, V(permute4x64_epi64)(V(unpacklo_epi32)(left, right), 0xd8));
    store_lanes(to + 2 * pitch, to + 3 * pitch, V(permute4x64_epi64)(V(unpackhi_epi32)(left, right), 0xd8));
    return seen;
}

INLINE bool are_flat(const int16_t *first, const int16_t *second) {
    vec ac = (load(first) | load(second)) & V(setr_epi32)(~0xffff, -1, -1, -1, -1, -1, -1, -1);
    RF_UNROLLED_FOR (int k = 16; k < RF_COEFFICIENTS; k += 16) ac |= load(first + k) | load(second + k);
    return _mm256_testz_si256(ac, ac);
}

/* With only a DC value, both passes come to a rounded eighth of it. */
INLINE void fill_flat(uint8_t *to, ptrdiff_t pitch, vec products) {
    const vec eighths = V(mulhrs_epi16)(V(shuffle_epi8)(products, V(set1_epi16)(WORD(0))), V(set1_epi16)(1 << 12));
    const vec words = V(add_epi16)(eighths, V(set1_epi16)(128));
    const __m128i row = _mm_packus_epi16(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1));
    RF_UNROLLED_FOR (int y = 0; y < 8; y++) _mm_storeu_si128((void *)(to + y * pitch), row);
}

INLINE vec dequantise(const int16_t *first, const int16_t *second, int i, const rf_quantisers *quantisers,
                      vec *doubts) {
    const vec coefficients = load_lanes(first + 8 * i, second + 8 * i);
    *doubts |= V(mulhrs_epi16)(coefficients, load(quantisers->guards[i]));
    return V(mullo_epi16)(coefficients, load(quantisers->factors[i]));
}

static TARGET bool transform(uint8_t *to, ptrdiff_t pitch, const rf_blocks *blocks, const rf_quantisers *quantisers) {
    const rf_blocks run = *blocks;
    vec doubts = {0};
    for (int done = 0; done < run.count; done += 2, to += 16) {
        const int16_t *first = run.first + done / 2 * run.pair_stride;
        const int16_t *second = done + 1 < run.count ? first + run.second : first;
        if (are_flat(first, second)) {
            fill_flat(to, pitch, dequantise(first, second, 0, quantisers, &doubts));
            continue;
        }
        vec products[8], pairs[2][4], sums[2][8], rows[8];
        RF_UNROLLED_FOR (int i = 0; i < 8; i++) products[i] = dequantise(first, second, i, quantisers, &doubts);
        pair_rows(pairs, products);
        RF_UNROLLED_FOR (int half = 0; half < 2; half++)
            transform_pass(sums[half], pairs[half], 3, 1 << (RF_COLUMN_SHIFT - 1));
        RF_UNROLLED_FOR (int y = 0; y < 8; y++) rows[y] = pair_up(sums[0][y], sums[1][y], RF_COLUMN_SHIFT);
        const vec seen = finish_rows(to, pitch, rows) | finish_rows(to + 4 * pitch, pitch, rows + 4);
        doubts |= V(srli_epi16)(seen, 10);
    }
    return _mm256_testz_si256(doubts, doubts);
}
