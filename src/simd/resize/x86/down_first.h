/* The vertical pass over plain rows, for when it runs first. */
#include "sums.h"

enum { MOST_HELD_FIRST = 4 };

typedef struct {
    vec lower[4], upper[2];
} row_sums;

typedef struct {
    const uint8_t *rows[2];
    vec low, high;
} row_pair;

INLINE row_pair pair_of(const uint8_t *const *rows, const rf_window *window, size_t k, bool wide) {
    const vec low = weight_pair(window->low, k);
    return (row_pair){{rows[2 * k], rows[2 * k + 1]}, low, wide ? as_bytes(weight_pair(window->high, k)) : low};
}

/* Unpacking and packing both stay inside a lane, so no permute follows. The high limb takes the pixels before they
 * are widened. A vector has `n` bytes. */
INLINE void add_rows(row_sums *sums, const row_pair *pair, ptrdiff_t at, size_t n, const rounding *round, bool first) {
    const vec zero = V_BITS(setzero)();
    vec rows[2];
    RF_UNROLLED_FOR (int r = 0; r < 2; r++)
        rows[r] = n == VEC_BYTES ? v_settled(v_load(pair->rows[r] + at)) : v_load_part(pair->rows[r] + at, n);
    RF_UNROLLED_FOR (int i = 0; i < 2; i++) {
        const vec bytes = i ? V(unpackhi_epi8)(rows[0], rows[1]) : V(unpacklo_epi8)(rows[0], rows[1]);
        RF_UNROLLED_FOR (int j = 0; j < 2; j++) {
            const vec pixels = j ? V(unpackhi_epi8)(bytes, zero) : V(unpacklo_epi8)(bytes, zero);
            vec *sum = sums->lower + 2 * i + j;
            *sum = first ? first_product(pixels, pair->low, round) : v_multiply_add(*sum, pixels, pair->low);
        }
        if (!round->wide) continue;
        const vec products = V(maddubs_epi16)(bytes, pair->high);
        sums->upper[i] = first ? products : v_settled(V(add_epi16)(sums->upper[i], products));
    }
}

INLINE vec finish_rows(const row_sums *sums, const rounding *round) {
    vec words[2];
    RF_UNROLLED_FOR (int i = 0; i < 2; i++) {
        words[i] =
            V(packs_epi32)(drop_fraction(sums->lower[2 * i], round), drop_fraction(sums->lower[2 * i + 1], round));
        words[i] = round_words(round->wide ? V(add_epi16)(words[i], sums->upper[i]) : words[i], round);
    }
    return V(packus_epi16)(words[0], words[1]);
}

/* A short window's weights and pointers stay in registers. */
INLINE void filter_short(uint8_t *to, const uint8_t *const *rows, ptrdiff_t at, size_t n, const rf_window *window,
                         const rounding *round, int pairs) {
    row_pair held[MOST_HELD_FIRST];
    RF_UNROLLED_FOR (int k = 0; k < pairs; k++) held[k] = pair_of(rows, window, (size_t)k, round->wide);
    for (ptrdiff_t x = at, last = at + (ptrdiff_t)n - VEC_BYTES;; x = last) {
        for (; x <= last; x += VEC_BYTES) {
            row_sums sums = {0};
            RF_UNROLLED_FOR (int k = 0; k < pairs; k++) add_rows(&sums, held + k, x, VEC_BYTES, round, !k);
            v_store(to + (x - at), finish_rows(&sums, round));
        }
        if (x == last + VEC_BYTES) return;
    }
}

/* `vectors` of `n` bytes each, which share the window's loads. */
INLINE void filter_long(uint8_t *to, const uint8_t *const *rows, ptrdiff_t at, size_t n, const rf_window *window,
                        const rounding *round, int vectors) {
    row_sums sums[2] = {0};
    row_pair pair = pair_of(rows, window, 0, round->wide);
    RF_UNROLLED_FOR (int i = 0; i < vectors; i++) add_rows(sums + i, &pair, at + i * VEC_BYTES, n, round, true);
    for (size_t k = 1, pairs = ((size_t)window->taps + 1) / 2; k < pairs; k++) {
        pair = pair_of(rows, window, k, round->wide);
        RF_UNROLLED_FOR (int i = 0; i < vectors; i++) add_rows(sums + i, &pair, at + i * VEC_BYTES, n, round, false);
    }
    RF_UNROLLED_FOR (int i = 0; i < vectors; i++) {
        if (n == VEC_BYTES)
            v_store(to + i * VEC_BYTES, finish_rows(sums + i, round));
        else
            v_store_part(to, finish_rows(sums, round), n);
    }
}

INLINE void filter_rows(uint8_t *to, const uint8_t *const *rows, ptrdiff_t at, size_t n, rf_window window, bool wide) {
    const rounding round = rounding_for(window.shift, wide);
    const size_t vectors = wide && !MULTIPLY_ADD_IS_ONE_STEP ? 1 : 2;
    if (n < vectors * VEC_BYTES) {
        const size_t run = RF_MIN(n, VEC_BYTES);
        RF_EACH_RUN (x, n, run) filter_long(to + x, rows, at + (ptrdiff_t)x, run, &window, &round, 1);
        return;
    }
    switch ((window.taps + 1) / 2) {
        case 1: filter_short(to, rows, at, n, &window, &round, 1); break;
        case 2: filter_short(to, rows, at, n, &window, &round, 2); break;
        case 3: filter_short(to, rows, at, n, &window, &round, 3); break;
        case 4: filter_short(to, rows, at, n, &window, &round, 4); break;
        default:
            RF_EACH_RUN (x, n, vectors * VEC_BYTES)
                filter_long(to + x, rows, at + (ptrdiff_t)x, VEC_BYTES, &window, &round, (int)vectors);
    }
}

static TARGET void down_first(uint8_t *to, const uint8_t *const *rows, ptrdiff_t at, size_t n,
                              const rf_window *window) {
    if (window->high)
        filter_rows(to, rows, at, n, *window, true);
    else
        filter_rows(to, rows, at, n, *window, false);
}
