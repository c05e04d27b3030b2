/* Weights as two or three signed bytes, for AVX-512's product of four bytes. */
#ifndef RF_X86_BYTE_LIMBS_H
#define RF_X86_BYTE_LIMBS_H

enum { LARGEST_TWO_LIMBS = 127 * 256 + 127 };

static inline int byte_limbs_of(const rf_axis *axis) {
    return axis->largest > LARGEST_TWO_LIMBS || axis->high ? 3 : 2;
}

/* From an axis's int16 limbs; the highest comes first, and each is the low byte of its int16. */
INLINE void split_into_bytes(vec *limbs, vec low, vec high) {
    const __mmask32 carries = _mm512_cmpgt_epi16_mask(low, _mm512_set1_epi16(LARGEST_TWO_LIMBS));
    limbs[0] = _mm512_mask_add_epi16(high, carries, high, _mm512_set1_epi16(1));
    limbs[1] = _mm512_srli_epi16(_mm512_add_epi16(low, _mm512_set1_epi16(128)), 8);
    limbs[2] = low;
}

INLINE vec add_four_products(vec sum, vec pixels, vec weights) {
#if defined(__clang__) || defined(RF_EMULATE_AVX512)
    return _mm512_dpbusd_epi32(sum, pixels, weights);
#else /* as in v_multiply_add */
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(pixels), "v"(weights));
    return sum;
#endif
}

#endif
