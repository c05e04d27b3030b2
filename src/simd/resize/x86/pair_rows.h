/* Turns the sums of two rows into a group, where both hold the same values in the same places. */
#ifndef RF_X86_PAIR_ROWS_H
#define RF_X86_PAIR_ROWS_H

typedef struct {
    vec to_low_word, to_high_word, rounder;
} row_pairing;

/* A few bits of fraction stay until both sums are int16. */
INLINE row_pairing pairing_for(int shift) {
    const int fraction = RF_MAX(shift - 16, 1);
    return (row_pairing){V(set1_epi32)(shift - fraction), V(set1_epi32)(16 + fraction - shift),
                         V(set1_epi16)((short)(1 << (15 - fraction)))};
}

/* Nothing is clipped. */
INLINE vec pair_rows(vec a, vec b, const row_pairing *pairing) {
    const vec both = v_blend_words(V(srav_epi32)(a, pairing->to_low_word), V(sllv_epi32)(b, pairing->to_high_word));
    return V(mulhrs_epi16)(both, pairing->rounder);
}

/* From each row's sum of low limbs, and the sums of the high ones, which are paired already. */
INLINE vec pair_wide_rows(const vec *low, vec high) {
    const vec carries = v_blend_words(V(srli_epi32)(low[0], 16), low[1]);
    return V(mulhrs_epi16)(V(add_epi16)(carries, high), pairing_for(RF_WIDE_SHIFT).rounder);
}

INLINE vec clip_words(vec words) {
    return V(min_epi16)(V(max_epi16)(words, V_BITS(setzero)()), V(set1_epi16)(255));
}

#endif
