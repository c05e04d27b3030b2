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

/* A row has the sum of its low limbs and, if `wide`, then that of its high ones. Nothing is clipped. */
INLINE vec pair_rows(const vec *a, const vec *b, const row_pairing *pairing, bool wide) {
    const vec low = wide ? V(add_epi32)(V(srli_epi32)(a[0], 16), a[1]) : V(srav_epi32)(a[0], pairing->to_low_word);
    const vec high = wide ? V(add_epi32)(b[0], V(slli_epi32)(b[1], 16)) : V(sllv_epi32)(b[0], pairing->to_high_word);
    return V(mulhrs_epi16)(v_blend_words(low, high), pairing->rounder);
}

#endif
