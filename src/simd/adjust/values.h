/* Blends, their grey and smooth bases, and surveys. */
#include "lanes.h"

INLINE bytes blend_shorts(bytes values, bytes bases, int32_t multiplier) {
    const int8_t whole = (int8_t)((multiplier + 32768) >> 16);
    shorts halves[2];
    RF_UNROLLED_FOR (int h = 0; h < 2; h++)
        halves[h] = weigh(values, whole, bases, (int8_t)(1 - whole), h) +
                    s_high_product(weigh(values, 1, bases, -1, h), (int16_t)multiplier);
    return narrow(halves[0], halves[1]);
}

INLINE bytes blend_floats(bytes values, bytes bases, const rf_blend *how, rf_blend_form form, bool fused) {
    ints quarters[4];
    RF_UNROLLED_FOR (int q = 0; q < 4; q++) {
        const floats value = float_quarter(values, q), base = float_quarter(bases, q);
        quarters[q] =
            truncated(form == RF_WEIGHTED_SUM ? multiply_add(base, how->complement, value * how->factor, fused)
                                              : multiply_add(value - base, how->factor, base, fused));
    }
    return narrow_quarters(quarters);
}

INLINE void blend_by(uint8_t *to, const uint8_t *values, const uint8_t *bases, size_t n, rf_blend how,
                     rf_blend_form form, bool fused) {
    for (size_t i = 0; i < n; i += WIDTH) {
        const bytes value = AT(bytes, values + i), base = AT(bytes, bases + i);
        AT(bytes, to + i) = form == RF_FROM_BASE_IN_SHORTS ? blend_shorts(value, base, how.multiplier)
                                                           : blend_floats(value, base, &how, form, fused);
    }
}

static TARGET void blend(uint8_t *to, const uint8_t *values, const uint8_t *bases, size_t n, const rf_blend *how) {
    if (how->form == RF_FROM_BASE_IN_SHORTS)
        blend_by(to, values, bases, n, *how, RF_FROM_BASE_IN_SHORTS, false);
    else if (how->form == RF_FROM_BASE && how->fused)
        blend_by(to, values, bases, n, *how, RF_FROM_BASE, true);
    else if (how->form == RF_FROM_BASE)
        blend_by(to, values, bases, n, *how, RF_FROM_BASE, false);
    else if (how->fused)
        blend_by(to, values, bases, n, *how, RF_WEIGHTED_SUM, true);
    else
        blend_by(to, values, bases, n, *how, RF_WEIGHTED_SUM, false);
}

/* The weights sum to 2^16, so only the differences from green count: red's 77 * 256 - 117 times, and blue's
 * 29 * 256 + 47 times. */
INLINE bytes pillow_grey(bytes r, bytes g, bytes b) {
    shorts halves[2];
    RF_UNROLLED_FOR (int h = 0; h < 2; h++) {
        const shorts high = weigh(r, 77, g, -77, h) + weigh(b, 29, g, -29, h);
        const shorts low = weigh(r, -117, g, 117, h) + weigh(b, 47, g, -47, h);
        halves[h] = s_round_product(high + (low >> 8), 128);
    }
    return g + narrow_signed(halves[0], halves[1]);
}

INLINE bytes torch_grey(bytes r, bytes g, bytes b, bool fused) {
    ints quarters[4];
    RF_UNROLLED_FOR (int q = 0; q < 4; q++) {
        const floats sum = multiply_add(float_quarter(g, q), 0.587f, float_quarter(r, q) * 0.2989f, fused);
        quarters[q] = truncated(multiply_add(float_quarter(b, q), 0.114f, sum, fused));
    }
    return narrow_quarters(quarters);
}

INLINE void grey_by(uint8_t *to, const uint8_t *red, const uint8_t *green, const uint8_t *blue, size_t n, int flags) {
    for (size_t i = 0; i < n; i += WIDTH) {
        const bytes r = AT(bytes, red + i), g = AT(bytes, green + i), b = AT(bytes, blue + i);
        AT(bytes, to + i) = flags & RF_TORCH ? torch_grey(r, g, b, flags & RF_FUSED) : pillow_grey(r, g, b);
    }
}

static TARGET void grey(uint8_t *to, uint8_t *const *rgb, size_t n, int flags) {
    if (!(flags & RF_TORCH))
        grey_by(to, rgb[0], rgb[1], rgb[2], n, 0);
    else if (flags & RF_FUSED)
        grey_by(to, rgb[0], rgb[1], rgb[2], n, RF_TORCH | RF_FUSED);
    else
        grey_by(to, rgb[0], rgb[1], rgb[2], n, RF_TORCH);
}

static TARGET void survey(rf_survey *found, const uint8_t *values, size_t n) {
    bytes least = EACH(bytes, 255), most = {0};
    uints sums = {0};
    for (; n >= WIDTH; n -= WIDTH, values += WIDTH) {
        least = b_min(least, AT(bytes, values));
        most = b_max(most, AT(bytes, values));
        sums = add_bytes(sums, AT(bytes, values));
    }
    rf_survey all = *found;
    for (int i = 0; i < FLOATS; i++) all.sum += sums[i];
    for (int i = 0; i < WIDTH; i++) {
        all.least = RF_MIN(all.least, least[i]);
        all.most = RF_MAX(all.most, most[i]);
    }
    *found = all;
    if (n) rf_adjust_scalar.survey(found, values, n);
}

/* A word holds two centres, so the words to its left and right hold their four columns. */
static TARGET void smooth(uint8_t *to, const uint8_t *centres, ptrdiff_t pitch, size_t n) {
    enum { THIRTEENTH = 5042 };
    for (size_t i = 0; i < n; i += WIDTH) {
        words even = {0}, both = EACH(words, 6), odd = {0};
        RF_UNROLLED_FOR (int y = -1; y <= 1; y++) {
            const words left = AT(words, centres + i + y * pitch - 1), right = AT(words, centres + i + y * pitch + 1);
            even += (left & 255) + (y ? (words){0} : left >> 8 << 2);
            both += (left >> 8) + (right & 255);
            odd += (right >> 8) + (y ? (words){0} : (right & 255) << 2);
        }
        AT(words, to + i) = w_high_product(even + both, THIRTEENTH) | w_high_product(odd + both, THIRTEENTH) << 8;
    }
}
