/* The vertical pass over plain rows, for when it runs first. */
#include "sums.h"

/* Adds pair k. Unpacking and packing both stay inside a lane, so no permute follows.
 * The high limb takes the pixels before they are widened. */
INLINE void add_rows(vec *sums, vec *upper, vec a, vec b, const rf_window *window, size_t k, const rounding *round,
                     bool first) {
    const vec low = weight_pair(window->low, k), zero = V_BITS(setzero)();
    RF_UNROLLED_FOR (int i = 0; i < 2; i++) {
        const vec bytes = i ? V(unpackhi_epi8)(a, b) : V(unpacklo_epi8)(a, b);
        RF_UNROLLED_FOR (int j = 0; j < 2; j++) {
            const vec pixels = j ? V(unpackhi_epi8)(bytes, zero) : V(unpacklo_epi8)(bytes, zero);
            sums[2 * i + j] = first ? first_product(pixels, low, round) : v_multiply_add(sums[2 * i + j], pixels, low);
        }
        if (!round->wide) continue;
        const vec products = V(maddubs_epi16)(bytes, as_bytes(weight_pair(window->high, k)));
        upper[i] = first ? products : V(add_epi16)(upper[i], products);
    }
}

INLINE vec sum_block(const uint8_t *const *rows, ptrdiff_t at, size_t n, const rf_window *window, const rounding *round,
                     bool whole) {
#define ROW(tap) (whole ? v_load(rows[tap] + at) : v_load_part(rows[tap] + at, n))
    vec sums[4], upper[2], words[2];
    add_rows(sums, upper, ROW(0), ROW(1), window, 0, round, true);
    for (size_t k = 1, pairs = ((size_t)window->taps + 1) / 2; k < pairs; k++)
        add_rows(sums, upper, ROW(2 * k), ROW(2 * k + 1), window, k, round, false);
#undef ROW
    RF_UNROLLED_FOR (int i = 0; i < 2; i++) {
        words[i] = V(packs_epi32)(drop_fraction(sums[2 * i], round), drop_fraction(sums[2 * i + 1], round));
        words[i] = round_words(round->wide ? V(add_epi16)(words[i], upper[i]) : words[i], round);
    }
    return V(packus_epi16)(words[0], words[1]);
}

INLINE void filter_rows(uint8_t *to, const uint8_t *const *rows, ptrdiff_t at, size_t n, rf_window window, bool wide) {
    const rounding round = rounding_for(window.shift, wide);
    if (n < VEC_BYTES) {
        v_store_part(to, sum_block(rows, at, n, &window, &round, false), n);
        return;
    }
    const ptrdiff_t last = (ptrdiff_t)n - VEC_BYTES;
    for (ptrdiff_t x = 0; x < last; x += VEC_BYTES) v_store(to + x, sum_block(rows, at + x, n, &window, &round, true));
    v_store(to + last, sum_block(rows, at + last, n, &window, &round, true));
}

static TARGET void down_first(uint8_t *to, const uint8_t *const *rows, ptrdiff_t at, size_t n,
                              const rf_window *window) {
    if (window->high)
        filter_rows(to, rows, at, n, *window, true);
    else
        filter_rows(to, rows, at, n, *window, false);
}
