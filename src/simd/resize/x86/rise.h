/* Where two weights sum to one, a result is  a + round((b - a) * wb),  which needs only int16. */
#ifndef RF_X86_RISE_H
#define RF_X86_RISE_H

/* With one limb, the rise and the weight are both negated, as only -1 fits an int16 with 15 bits of fraction. */
static inline int16_t rise_factor(int16_t low_limb, int shift, bool wide) {
    return wide ? low_limb : (int16_t)-(low_limb << (15 - shift));
}

/* From words that hold a in their low byte and b in their high one. */
INLINE vec rise_of_bytes(vec both, bool wide) {
    return V(maddubs_epi16)(both, V(set1_epi16)(wide ? 0x01ff : (short)0xff01));
}

/* From a sum without its low 16 bits. */
INLINE vec round_wide(vec sum) {
    return V(mulhrs_epi16)(sum, V(set1_epi16)(1 << (31 - RF_WIDE_SHIFT)));
}

INLINE vec add_rise(vec a, vec rise, vec factor, vec high, bool wide) {
    if (!wide) return V(add_epi16)(a, V(mulhrs_epi16)(rise, factor));
    return V(add_epi16)(a, round_wide(V(add_epi16)(V(mulhi_epi16)(rise, factor), V(mullo_epi16)(rise, high))));
}

/* Outputs that lie between the same two rows share a and b - a. */
enum { MOST_ROWS_BETWEEN = 4 };

INLINE int count_between(const rf_down_row *row, const rf_down_row *end) {
    int count = 1;
    while (count < MOST_ROWS_BETWEEN && row + count < end && rf_same_rows(row, row + count)) count++;
    return count;
}

#endif
