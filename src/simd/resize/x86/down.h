/* The vertical pass, for any channel count.
 *
 * A group is two rows a and b, ready to multiply:
 *   group     i16  | a0  b0 | a1  b1 | a2  b2 | ...
 *   weights   i16  | wa  wb | wa  wb | wa  wb |
 *   sums      i32  |   x0   |   x1   |   x2   | */
#include "down_between.h"
#include "down_store.h"
#include "sums.h"

enum { MOST_HELD_PAIRS = 4, MOST_TOGETHER = 2 };

/* As bytes, two vectors share a product with the high limb. That pays unless a multiply-add is one step anyway. */
INLINE bool takes_bytes(const rounding *round) {
    return round->wide && !MULTIPLY_ADD_IS_ONE_STEP;
}

INLINE int block_vectors(const rounding *round, bool spread) {
    return !spread ? 4 : takes_bytes(round) ? 6 : 3;
}

typedef struct {
    vec low, high;
} limb_pairs;

INLINE limb_pairs limbs_of(const rf_window *window, size_t k, const rounding *round) {
    const vec low = weight_pair(window->low, k), high = round->wide ? weight_pair(window->high, k) : low;
    return (limb_pairs){low, takes_bytes(round) ? as_bytes(high) : high};
}

/* The sums of one or two vectors. With bytes, upper[0] holds both, in the order of their packing. */
typedef struct {
    vec lower[2], upper[2];
} two_sums;

INLINE void add_group(two_sums *sums, const vec *group, int vectors, limb_pairs limbs, const rounding *round,
                      bool first) {
    vec pixels[2];
    RF_UNROLLED_FOR (int i = 0; i < vectors; i++) {
        pixels[i] = round->wide ? v_settled(v_load(group + i)) : v_load(group + i);
        sums->lower[i] =
            first ? first_product(pixels[i], limbs.low, round) : v_multiply_add(sums->lower[i], pixels[i], limbs.low);
        if (round->wide && !takes_bytes(round))
            sums->upper[i] =
                first ? V(madd_epi16)(pixels[i], limbs.high) : v_multiply_add(sums->upper[i], pixels[i], limbs.high);
    }
    if (!takes_bytes(round)) return;
    const vec products = V(maddubs_epi16)(V(packus_epi16)(pixels[0], pixels[1]), limbs.high);
    sums->upper[0] = first ? products : v_settled(V(add_epi16)(sums->upper[0], products));
}

INLINE vec narrow_two(const two_sums *sums, int vectors, const rounding *round) {
    vec whole[2];
    RF_UNROLLED_FOR (int i = 0; i < vectors; i++) {
        whole[i] = drop_fraction(sums->lower[i], round);
        if (round->wide && !takes_bytes(round)) whole[i] = V(add_epi32)(whole[i], v_settled(sums->upper[i]));
    }
    const vec words = V(packs_epi32)(v_settled(whole[0]), v_settled(whole[vectors - 1]));
    return round_words(takes_bytes(round) ? V(add_epi16)(words, sums->upper[0]) : words, round);
}

/* Vectors [at, at + count) of a short window, to int16. Without bytes, the high limb continues the low one's sum. */
INLINE vec sum_short(const vec *const *from, int at, int count, const limb_pairs *limbs, int pairs, bool wraps,
                     const rounding *round) {
    if (round->wide && !takes_bytes(round)) {
        vec sums[2];
        RF_UNROLLED_FOR (int i = 0; i < count; i++) {
            vec sum = first_product(v_load(from[0] + at + i), limbs[0].low, round);
            RF_UNROLLED_FOR (int k = 1; k < pairs; k++)
                sum = v_multiply_add(sum, v_load(from[k] + at + i), limbs[k].low);
            sums[i] = drop_fraction(sum, round);
            RF_UNROLLED_FOR (int k = 0; k < pairs; k++)
                sums[i] = v_multiply_add(sums[i], v_load(from[k] + at + i), limbs[k].high);
        }
        return narrow(sums[0], sums[count - 1], round);
    }
    two_sums sums = {0};
    vec ends[2];
    RF_UNROLLED_FOR (int i = 0; i < count; i++)
        ends[i] =
            wraps ? v_blend_words(v_load(from[pairs] + at + i), v_load(from[0] + at + i)) : v_load(from[0] + at + i);
    RF_UNROLLED_FOR (int k = 0; k < pairs; k++) add_group(&sums, k ? from[k] + at : ends, count, limbs[k], round, !k);
    return narrow_two(&sums, count, round);
}

/* A short window: its weights and pointers stay in registers. If it `wraps`, it uses only half of
 * its first and its last group, and those halves make one pair. `count` outputs of the same rows
 * share the loads. A row has a whole block, and its last block overlaps the one before. */
INLINE void down_short(const rf_down *job, const rf_down_row *row, int count, size_t bytes, const rounding *round,
                       int pairs, bool wraps, bool spread) {
    const int vectors = block_vectors(round, spread), groups = pairs + wraps;
    limb_pairs limbs[MOST_TOGETHER][MOST_HELD_PAIRS + 1];
    ptrdiff_t below[MOST_TOGETHER];
    RF_UNROLLED_FOR (int r = 0; r < count; r++) {
        const rf_window window = rf_row_window(job->axis, row + r, round->wide);
        limb_pairs *own = limbs[r];
        RF_UNROLLED_FOR (int k = 0; k < groups; k++) own[k] = limbs_of(&window, k, round);
        if (wraps)
            own[0] = (limb_pairs){V_BITS(or)(own[0].low, own[pairs].low), V_BITS(or)(own[0].high, own[pairs].high)};
        below[r] = (ptrdiff_t)((uintptr_t)row[r].to - (uintptr_t)row->to);
    }
    uint8_t *plane = row->to;
    for (size_t left = (size_t)job->planes, at = 0;; at += 4 * job->plane_values, plane += job->plane_pitch) {
        const vec *from[MOST_HELD_PAIRS + 1];
        RF_UNROLLED_FOR (int k = 0; k < groups; k++) from[k] = (const vec *)(row->groups[k] + at);
        uint8_t *to = plane;
        const uint8_t *const last = to + bytes - stored_bytes(vectors);
        for (;;) {
            vec words[MOST_TOGETHER][MOST_BLOCK_VECTORS / 2];
            RF_UNROLLED_FOR (int i = 0; i < vectors; i += 2)
                RF_UNROLLED_FOR (int r = 0; r < count; r++)
                    words[r][i / 2] =
                        v_settled(sum_short(from, i, RF_MIN(vectors - i, 2), limbs[r], pairs, wraps, round));
            RF_UNROLLED_FOR (int r = 0; r < count; r++)
                store_block((uint8_t *)((uintptr_t)to + (uintptr_t)below[r]), stored_bytes(vectors), words[r], vectors);
            to += stored_bytes(vectors);
            UNINDEXED(to);
            RF_UNROLLED_FOR (int k = 0; k < groups; k++) {
                from[k] += vectors;
                UNINDEXED(from[k]);
            }
            if (__builtin_expect(to <= last, 1)) continue;
            const ptrdiff_t excess = to - last;
            if (excess == stored_bytes(vectors)) break;
            to -= excess;
            RF_UNROLLED_FOR (int k = 0; k < groups; k++)
                from[k] = (const vec *)((const uint8_t *)from[k] - excess * (spread ? 3 : 4));
        }
        if (spread || !--left) return;
    }
}

/* Makes `row` and the next output if they have the same four rows, as in bicubic enlargement. Returns how many. */
INLINE int down_together(const rf_down *job, const rf_down_row *row, const rf_down_row *end, size_t bytes,
                         const rounding *round, bool spread) {
    if (MULTIPLY_ADD_IS_ONE_STEP || row->taps - row->lead != 4 || row + 1 == end || !rf_same_rows(row, row + 1))
        return 0;
    if (row->lead)
        down_short(job, row, MOST_TOGETHER, bytes, round, 2, true, spread);
    else
        down_short(job, row, MOST_TOGETHER, bytes, round, 2, false, spread);
    return MOST_TOGETHER;
}

INLINE void add_long_pair(two_sums *sums, const uint8_t *const *groups, const rf_window *window, size_t at, size_t k,
                          int vectors, const rounding *round, bool first) {
    const vec *group = (const vec *)(groups[k] + at);
    const limb_pairs limbs = limbs_of(window, k, round);
    UNINDEXED(group);
    RF_UNROLLED_FOR (int i = 0; i < vectors; i += 2)
        add_group(sums + i / 2, group + i, RF_MIN(vectors - i, 2), limbs, round, first);
}

INLINE void down_long(const rf_down *job, const rf_down_row *row, size_t bytes, const rounding *round, size_t pairs,
                      bool spread) {
    const int vectors = block_vectors(round, spread);
    const rf_window window = rf_row_window(job->axis, row, round->wide);
    const uint8_t *const *groups = row->groups;
    for (int p = 0; p < (spread ? 1 : job->planes); p++) {
        uint8_t *to = row->to + p * job->plane_pitch;
        size_t at = 4 * p * job->plane_values;
        for (ptrdiff_t left = (ptrdiff_t)bytes; left > 0; left -= stored_bytes(vectors), at += vectors * sizeof(vec)) {
            vec words[MOST_BLOCK_VECTORS / 2];
            two_sums sums[MOST_BLOCK_VECTORS / 2] = {0};
            add_long_pair(sums, groups, &window, at, 0, vectors, round, true);
#pragma GCC unroll 2
            for (size_t k = 1; k < pairs; k++) add_long_pair(sums, groups, &window, at, k, vectors, round, false);
            RF_UNROLLED_FOR (int i = 0; i < vectors; i += 2)
                words[i / 2] = narrow_two(sums + i / 2, RF_MIN(vectors - i, 2), round);
            store_block(to + ((ptrdiff_t)bytes - left), left, words, vectors);
        }
    }
}

INLINE void down_rows(const rf_down *job, const rf_down_row *row, int count, bool wide, bool spread) {
    const rounding round = rounding_for(job->axis->shift, wide);
    const size_t bytes = spread ? job->values / 3 * 4 : job->values;
    const bool has_a_block = (ptrdiff_t)bytes >= stored_bytes(block_vectors(&round, spread));
    for (const rf_down_row *end = row + count; row < end; row++) {
        const int made = job->axis->interpolates ? down_between(job, row, end, bytes, wide, spread)
                         : has_a_block           ? down_together(job, row, end, bytes, &round, spread)
                                                 : 0;
        const int pairs = (row->taps + 1) >> 1;
        const bool wraps = takes_bytes(&round) && row->lead & row->taps; /* for one output, it pays only with bytes */
        if (made)
            row += made - 1;
        else if (!has_a_block || pairs > MOST_HELD_PAIRS)
            down_long(job, row, bytes, &round, (size_t)pairs, spread);
        else if (pairs == 2)
            down_short(job, row, 1, bytes, &round, 2, false, spread);
        else if (pairs == 3 && wraps)
            down_short(job, row, 1, bytes, &round, 2, true, spread);
        else if (pairs == 3)
            down_short(job, row, 1, bytes, &round, 3, false, spread);
        else if (pairs == 4 && wraps)
            down_short(job, row, 1, bytes, &round, 3, true, spread);
        else if (pairs == 4)
            down_short(job, row, 1, bytes, &round, 4, false, spread);
        else
            down_short(job, row, 1, bytes, &round, 1, false, spread);
    }
}

static TARGET void down(const rf_down *job, const rf_down_row *rows, int count) {
    if (job->axis->high && job->spread)
        down_rows(job, rows, count, true, true);
    else if (job->axis->high)
        down_rows(job, rows, count, true, false);
    else if (job->spread)
        down_rows(job, rows, count, false, true);
    else
        down_rows(job, rows, count, false, false);
}
