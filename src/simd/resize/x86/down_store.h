/* The end of the vertical pass: int16 results to a row's bytes.
 *
 * A "block" is the vectors of a group that are finished together. Four make a vector of bytes. Where
 * a zero byte follows every third result, three make one, and six make two. */
#ifndef RF_X86_DOWN_STORE_H
#define RF_X86_DOWN_STORE_H

enum { MOST_BLOCK_VECTORS = 6 };

INLINE ptrdiff_t stored_bytes(int vectors) {
    return vectors / 3 * VEC_BYTES;
}

INLINE vec spread_pixels(vec packed, int first) {
    const __m128i gaps = _mm_setr_epi8(0, 1, 2, -1, 3, 4, 5, -1, 6, 7, 8, -1, 9, 10, 11, -1);
    return V(shuffle_epi8)(v_unscramble_three(packed, first), v_each_lane(gaps));
}

/* words[i] is vectors 2i and 2i + 1, packed. The row has `left` bytes from `to` on. */
INLINE void store_block(uint8_t *to, ptrdiff_t left, const vec *words, int vectors) {
    const int stores = vectors / 3;
    vec results[2];
    RF_UNROLLED_FOR (int i = 0; i < stores; i++) {
        const vec packed = V(packus_epi16)(words[i], words[i + 1]);
        results[i] = vectors == 4 ? v_unscramble(packed) : spread_pixels(packed, i);
    }
    if (__builtin_expect(left >= stored_bytes(vectors), 1)) {
        RF_UNROLLED_FOR (int i = 0; i < stores; i++) v_store(to + i * VEC_BYTES, results[i]);
        return;
    }
    const int whole = stores > 1 && left >= VEC_BYTES;
    if (whole) v_store(to, results[0]);
    v_store_part(to + whole * VEC_BYTES, whole ? results[stores - 1] : results[0], (size_t)left % VEC_BYTES);
}

#endif
