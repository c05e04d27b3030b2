/* AVX-512 in plain C, so that the checker runs these kernels on any CPU: SIMDe, and what its release 0.7 lacks
 * or does not round as the hardware does. Only builds with RF_EMULATE_AVX512 include this. */
#ifndef RF_EMULATED_AVX512_H
#define RF_EMULATED_AVX512_H

#define SIMDE_ENABLE_NATIVE_ALIASES
#define SIMDE_NO_INLINE /* inlined into unrolled kernels, it takes minutes to compile */
#include <math.h>
#include <simde/x86/avx512.h>
#include <simde/x86/f16c.h>
#include <simde/x86/fma.h>

#define TARGET
#define __mmask8 simde__mmask8
#define __mmask16 simde__mmask16
#define __mmask32 simde__mmask32
#define __mmask64 simde__mmask64
#define _MM_PERM_CDAB 0xb1
#ifndef _MM_FROUND_TO_NEAREST_INT
#define _MM_FROUND_TO_NEAREST_INT SIMDE_MM_FROUND_TO_NEAREST_INT
#endif
#ifndef _MM_FROUND_NO_EXC
#define _MM_FROUND_NO_EXC SIMDE_MM_FROUND_NO_EXC
#endif

typedef union {
    simde__m512i ints;
    simde__m512 floats;
    simde__m512d doubles;
    simde__m256i half;
    simde__m128i quarter;
    uint8_t u8[64];
    uint16_t u16[32];
    int32_t i32[16];
    float f32[16];
    double f64[8];
} elements;

#define INTS(vector) ((elements){.ints = (vector)})
#define FLOATS(vector) ((elements){.floats = (vector)})
#define DOUBLES(vector) ((elements){.doubles = (vector)})

/* The vector `result` whose element i of `field` is `value`, in which a, b and c are the operands. */
#define EACH_OF_THREE(result, field, value, first, second, third)                                   \
    __extension__({                                                                                 \
        const elements operands_[3] = {first, second, third};                                       \
        const elements *a = operands_, *b = a + 1, *c = a + 2;                                      \
        elements r_ = {.u8 = {0}};                                                                  \
        for (int i = 0; i < (int)(sizeof r_.result / sizeof *r_.field); i++) r_.field[i] = (value); \
        (void)b, (void)c;                                                                           \
        r_.result;                                                                                  \
    })
#define EACH_OF_TWO(result, field, value, first, second) EACH_OF_THREE(result, field, value, first, second, {.u8 = {0}})
#define EACH_OF_ONE(result, field, value, first) EACH_OF_TWO(result, field, value, first, {.u8 = {0}})

/* To nearest, ties to even. The leading one, and any carry, add to the exponent's field. */
static inline uint16_t emulated_float16(float value) {
    const unsigned sign = signbit(value) ? 0x8000 : 0;
    if (!(fabsf(value) < 65520)) return (uint16_t)(sign | (isnan(value) ? 0x7e00 : 0x7c00));
    const int exponent = fabsf(value) < 0x1p-14f ? -14 : ilogbf(value);
    return (uint16_t)(sign + ((exponent + 14) << 10) + (unsigned)rintf(ldexpf(fabsf(value), 10 - exponent)));
}

/* Masked loads and stores touch only the chosen elements, each of `size` bytes. */
static inline void emulated_masked_copy(void *to, const void *from, uint64_t mask, int size) {
    for (int at = 0; mask; at += size, mask >>= 1)
        if (mask & 1) memcpy((char *)to + at, (const char *)from + at, (size_t)size);
}

static inline elements emulated_masked_load(uint64_t mask, const void *from, int size) {
    elements result = {.u8 = {0}};
    emulated_masked_copy(&result, from, mask, size);
    return result;
}

static inline simde__m512i emulated_gather(simde__m512i index, const void *base, int scale) {
    elements result;
    for (int i = 0; i < 16; i++) memcpy(result.i32 + i, (const char *)base + (ptrdiff_t)INTS(index).i32[i] * scale, 4);
    return result.ints;
}

#undef _mm256_mask_storeu_epi8
#undef _mm256_maskz_loadu_epi16
#undef _mm512_cmpgt_epi16_mask
#undef _mm512_cvtepi32_epi16
#undef _mm512_cvtepi32_ps
#undef _mm512_cvtepu8_epi16
#undef _mm512_cvtepu8_epi32
#undef _mm512_cvtps_ph
#undef _mm512_cvttps_epi32
#undef _mm512_fmadd_ps
#undef _mm512_i32gather_epi32
#undef _mm512_mask_shuffle_epi32
#undef _mm512_mask_storeu_epi32
#undef _mm512_mask_storeu_epi8
#undef _mm512_maskz_loadu_epi16
#undef _mm512_maskz_loadu_epi32
#undef _mm512_maskz_loadu_epi8
#undef _mm512_maskz_multishift_epi64_epi8
#undef _mm512_madd_epi16
#undef _mm512_mulhi_epu16
#undef _mm512_srai_epi32
#undef _mm512_srav_epi32

#define _mm256_mask_storeu_epi8(to, mask, x) emulated_masked_copy(to, (elements){.half = (x)}.u8, (uint32_t)(mask), 1)
#define _mm256_maskz_loadu_epi16(mask, from) emulated_masked_load(mask, from, 2).half
#define _mm512_cmpgt_epi16_mask(x, y) (~simde_mm512_cmpge_epi16_mask(y, x))
#define _mm512_cvtepi32_epi16(x) EACH_OF_ONE(half, u16, (uint16_t)a->i32[i], INTS(x))
#define _mm512_cvtepi32_ps(x) EACH_OF_ONE(floats, f32, (float)a->i32[i], INTS(x))
#define _mm512_cvtepu8_epi16(x) EACH_OF_ONE(ints, u16, a->u8[i], {.half = (x)})
#define _mm512_cvtepu8_epi32(x) EACH_OF_ONE(ints, i32, a->u8[i], {.quarter = (x)})
#define _mm512_cvtps_ph(x, rounding) EACH_OF_ONE(half, u16, emulated_float16(a->f32[i]), FLOATS(x))
#define _mm512_cvttps_epi32(x) \
    EACH_OF_ONE(ints, i32, fabsf(a->f32[i]) < 0x1p31f ? (int32_t)a->f32[i] : INT32_MIN, FLOATS(x))
#define _mm512_fmadd_ps(x, y, z) \
    EACH_OF_THREE(floats, f32, fmaf(a->f32[i], b->f32[i], c->f32[i]), FLOATS(x), FLOATS(y), FLOATS(z))
#define _mm512_i32gather_epi32 emulated_gather
#define _mm512_mask_shuffle_epi32(otherwise, mask, x, order)                                              \
    EACH_OF_TWO(ints, i32, (mask) >> i & 1 ? b->i32[(i & ~3) + ((order) >> 2 * (i & 3) & 3)] : a->i32[i], \
                INTS(otherwise), INTS(x))
#define _mm512_mask_storeu_epi32(to, mask, x) emulated_masked_copy(to, INTS(x).u8, mask, 4)
#define _mm512_mask_storeu_epi8(to, mask, x) emulated_masked_copy(to, INTS(x).u8, mask, 1)
#define _mm512_maskz_loadu_epi16(mask, from) emulated_masked_load(mask, from, 2).ints
#define _mm512_maskz_loadu_epi32(mask, from) emulated_masked_load(mask, from, 4).ints
#define _mm512_maskz_loadu_epi8(mask, from) emulated_masked_load(mask, from, 1).ints
#define _mm512_maskz_multishift_epi64_epi8 simde_mm512_maskz_multishift_epi64_epi8
#define _mm512_madd_epi16 simde_mm512_madd_epi16
#define _mm512_mulhi_epu16(x, y) \
    EACH_OF_TWO(ints, u16, (uint16_t)((uint32_t)a->u16[i] * b->u16[i] >> 16), INTS(x), INTS(y))
#define _mm512_srai_epi32(x, count) EACH_OF_ONE(ints, i32, a->i32[i] >> (count), INTS(x))
#define _mm512_srav_epi32(x, y) EACH_OF_TWO(ints, i32, a->i32[i] >> RF_MIN((uint32_t)b->i32[i], 31), INTS(x), INTS(y))

/* For the warps. */
#undef _mm512_cmp_pd_mask
#undef _mm512_roundscale_pd
#undef _mm512_roundscale_ps
#undef _mm512_cmplt_epu32_mask
#undef _mm512_cvtepi32_epi8
#undef _mm512_cvtepi32_pd
#undef _mm512_cvttpd_epi32
#undef _mm512_fmadd_pd
#undef _mm512_mask_testn_epi32_mask

static inline simde__mmask8 emulated_compare(simde__m512d x, simde__m512d y, bool less) {
    unsigned mask = 0;
    for (int i = 0; i < 8; i++) {
        const double a = DOUBLES(x).f64[i], b = DOUBLES(y).f64[i];
        mask |= (unsigned)(less ? a < b : a >= b) << i;
    }
    return (simde__mmask8)mask;
}

/* Only the predicates and roundings that the warps use. */
#define _mm512_cmp_pd_mask(x, y, predicate) emulated_compare(x, y, (predicate) == _CMP_LT_OQ)
#define _mm512_roundscale_pd(x, down) EACH_OF_ONE(doubles, f64, floor(a->f64[i]), DOUBLES(x))
#define _mm512_roundscale_ps(x, mode) \
    EACH_OF_ONE(floats, f32, (mode) & 1 ? floorf(a->f32[i]) : rintf(a->f32[i]), FLOATS(x))
#define _mm512_cmplt_epu32_mask(x, y) ((simde__mmask16)~simde_mm512_cmpge_epu32_mask(x, y))
#define _mm512_cvtepi32_epi8(x) EACH_OF_ONE(quarter, u8, (uint8_t)a->i32[i], INTS(x))
#define _mm512_cvtepi32_pd(x) EACH_OF_ONE(doubles, f64, a->i32[i], {.half = (x)})
#define _mm512_cvttpd_epi32(x) \
    EACH_OF_ONE(half, i32, fabs(a->f64[i]) < 0x1p31 ? (int32_t)a->f64[i] : INT32_MIN, DOUBLES(x))
#define _mm512_fmadd_pd(x, y, z) \
    EACH_OF_THREE(doubles, f64, fma(a->f64[i], b->f64[i], c->f64[i]), DOUBLES(x), DOUBLES(y), DOUBLES(z))
#define _mm512_mask_testn_epi32_mask(mask, x, y) ((simde__mmask16)((mask) & ~simde_mm512_test_epi32_mask(x, y)))

#endif
