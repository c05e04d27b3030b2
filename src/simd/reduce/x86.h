/* Operations on 16-bit words, over either x86 vector layer. Each set adds two more:
 *   w_widen(from)                 the bytes at `from`, one to a word
 *   w_store_high_bytes(to, words) the high byte of each word */

INLINE vec w_all(uint16_t word) {
    return V(set1_epi16)((short)word);
}

INLINE vec w_add(vec a, vec b) {
    return V(add_epi16)(a, b);
}

/* Adds both bytes of each word of `bytes`. */
INLINE vec w_add_pairs(vec sum, vec bytes) {
    return w_add(sum, V(maddubs_epi16)(bytes, V(set1_epi8)(1)));
}

INLINE vec w_low_product(vec a, vec b) {
    return V(mullo_epi16)(a, b);
}

INLINE vec w_high_product(vec a, vec b) {
    return V(mulhi_epu16)(a, b);
}

INLINE vec w_each_lane(const uint8_t *lane) {
    return v_each_lane(_mm_loadu_si128((const void *)lane));
}

/* Within each lane; an index of 128 gives zero. */
INLINE vec w_shuffle(vec bytes, vec indices) {
    return V(shuffle_epi8)(bytes, indices);
}

/* Lane i comes from  from + i * step. */
INLINE vec w_load_lanes(const uint16_t *from, size_t step) {
    const uint8_t *lanes[4 * LANES];
    RF_UNROLLED_FOR (int i = 0; i < LANES; i++) lanes[4 * i] = (const uint8_t *)(from + i * step);
    return v_load_lanes(lanes, 0);
}

/* Interleaves runs of `words` from a and b, and adds the upper half of each lane's result to the lower. */
INLINE vec w_fold(vec a, vec b, int words) {
    if (words == 1) return w_add(V(unpacklo_epi16)(a, b), V(unpackhi_epi16)(a, b));
    if (words == 2) return w_add(V(unpacklo_epi32)(a, b), V(unpackhi_epi32)(a, b));
    return w_add(V(unpacklo_epi64)(a, b), V(unpackhi_epi64)(a, b));
}
