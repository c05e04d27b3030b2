/* What both passes share: pairs of int16 pixels times pairs of weights, and sums back to bytes. */
#ifndef RF_X86_SUMS_H
#define RF_X86_SUMS_H

INLINE vec weight_pair(const int16_t *weights, int pair) {
    int32_t both;
    memcpy(&both, weights + 2 * pair, sizeof both);
    return V(set1_epi32)(both);
}

typedef struct {
    vec half, shift;
} rounding;

/* With two limbs the sums begin in the high one, where the half is 2^16 times smaller. */
INLINE rounding rounding_for(int shift, bool wide) {
    return (rounding){V(set1_epi32)(1 << (shift - 1 - (wide ? 16 : 0))), V(set1_epi32)(shift)};
}

/* sums[i] = (half + sum over k < pairs of PIXELS * weights) >> shift for i < count; PIXELS uses i and k. */
#define WEIGH(sums, count, pairs, low, high, wide, round, PIXELS)                                          \
    do {                                                                                                   \
        RF_UNROLLED_FOR (int i = 0; i < (count); i++) (sums)[i] = (round).half;                            \
        if (wide) {                                                                                        \
            ADD_PRODUCTS(sums, count, pairs, high, PIXELS);                                                \
            RF_UNROLLED_FOR (int i = 0; i < (count); i++) (sums)[i] = V(slli_epi32)((sums)[i], 16);        \
        }                                                                                                  \
        ADD_PRODUCTS(sums, count, pairs, low, PIXELS);                                                     \
        RF_UNROLLED_FOR (int i = 0; i < (count); i++) (sums)[i] = V(srav_epi32)((sums)[i], (round).shift); \
    } while (0)

#define ADD_PRODUCTS(sums, count, pairs, weights, PIXELS)                                                    \
    for (int k = 0; k < (pairs); k++) {                                                                      \
        vec weight = weight_pair(weights, k);                                                                \
        RF_UNROLLED_FOR (int i = 0; i < (count); i++) (sums)[i] = v_multiply_add((sums)[i], PIXELS, weight); \
    }

/* Clips to bytes. Each lane holds that lane of a, b, c and d. */
INLINE vec pack(vec a, vec b, vec c, vec d) {
    return V(packus_epi16)(V(packs_epi32)(a, b), V(packs_epi32)(c, d));
}

#endif
