/* What both passes share: pairs of int16 pixels times pairs of weights, and sums back to bytes.
 *
 * A sum goes through three steps: the products with the low limb; `drop_fraction`; and the products
 * with the high limb, if there is one. It then keeps a few bits of fraction, which `narrow` rounds
 * away from two vectors at once. Flooring in stages gives what one shift would. */
#ifndef RF_X86_SUMS_H
#define RF_X86_SUMS_H

enum { STRIP = VEC_INTS };

/* Keeps a pointer in a register of its own. An indexed operand would cost a second micro-op. */
#define UNINDEXED(pointer) __asm__("" : "+r"(pointer))

/* The next strip is fetched in address order, a few lines for each piece of this one. */
INLINE void prefetch_lines(uintptr_t address, int lines) {
    RF_UNROLLED_FOR (int i = 0; i < lines; i++)
        __builtin_prefetch((const void *)(address + (uintptr_t)i * RF_LINE), 0, 2);
}

INLINE vec weight_pair(const int16_t *weights, size_t pair) {
    int32_t both;
    memcpy(&both, weights + 2 * pair, sizeof both);
    return V(set1_epi32)(both);
}

/* A high limb fits a byte, and its sum an int16. */
INLINE vec as_bytes(vec high_limbs) {
    return V(shuffle_epi8)(high_limbs, V(set1_epi16)(0x0200));
}

typedef struct {
    vec half, shift;
    int fraction; /* bits that are left for `narrow` */
    bool wide;
} rounding;

INLINE rounding rounding_for(int shift, bool wide) {
    const int fraction = wide ? RF_WIDE_SHIFT - 16 : !MULTIPLY_ADD_IS_ONE_STEP;
    return (rounding){V(set1_epi32)(1 << (shift - 1)), V(set1_epi32)(shift - fraction), fraction, wide};
}

INLINE vec first_product(vec pixels, vec weights, const rounding *round) {
    return round->fraction ? V(madd_epi16)(pixels, weights) : v_multiply_add(round->half, pixels, weights);
}

INLINE vec drop_fraction(vec sum, const rounding *round) {
    sum = v_settled(sum);
    return round->wide ? V(srai_epi32)(sum, 16) : V(srav_epi32)(sum, round->shift);
}

INLINE vec round_words(vec words, const rounding *round) {
    return round->fraction ? V(mulhrs_epi16)(words, V(set1_epi16)((short)(1 << (15 - round->fraction)))) : words;
}

/* To int16. Each lane holds that lane of a, then of b. */
INLINE vec narrow(vec a, vec b, const rounding *round) {
    return round_words(V(packs_epi32)(v_settled(a), v_settled(b)), round);
}

#endif
