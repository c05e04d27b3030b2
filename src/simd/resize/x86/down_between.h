/* The vertical pass for outputs that lie between the same two rows, as in bilinear enlargement. */
#include "down_store.h"
#include "rise.h"
#include "sums.h"

/* Where the window `wraps` from one group to the next, a is its second row and b its first. */
INLINE void interpolate_rows(const rf_down *job, const rf_down_row *row, int count, size_t bytes, bool wide,
                             bool spread, bool wraps) {
    const int vectors = spread ? 6 : 4;
    vec low[MOST_ROWS_BETWEEN], high[MOST_ROWS_BETWEEN];
    uint8_t *to[MOST_ROWS_BETWEEN];
    RF_UNROLLED_FOR (int r = 0; r < count; r++) {
        const rf_window window = rf_row_window(job->axis, row + r, wide);
        to[r] = row[r].to;
        low[r] = V(set1_epi16)(rise_factor(window.low[1], window.shift, wide));
        high[r] = wide ? V(set1_epi16)(window.high[1]) : low[r];
    }
    for (int p = 0; p < (spread ? 1 : job->planes); p++) {
        const vec *first = (const vec *)(row->groups[0] + 4 * p * job->plane_values);
        const vec *last = (const vec *)(row->groups[wraps] + 4 * p * job->plane_values);
        ptrdiff_t at = p * job->plane_pitch;
        for (ptrdiff_t left = (ptrdiff_t)bytes; left > 0; left -= stored_bytes(vectors), at += stored_bytes(vectors)) {
            vec a[MOST_BLOCK_VECTORS / 2], rise[MOST_BLOCK_VECTORS / 2], words[MOST_BLOCK_VECTORS / 2];
            RF_UNROLLED_FOR (int i = 0; i < vectors / 2; i++, first += 2, last += 2) {
                const vec both =
                    wraps ? V(packus_epi16)(v_blend_words(last[0], first[0]), v_blend_words(last[1], first[1]))
                          : V(packus_epi16)(first[0], first[1]);
                a[i] = V_BITS (and)(both, V(set1_epi16)(255));
                rise[i] = rise_of_bytes(both, wide);
            }
            RF_UNROLLED_FOR (int r = 0; r < count; r++) {
                RF_UNROLLED_FOR (int i = 0; i < vectors / 2; i++)
                    words[i] = add_rise(a[i], rise[i], low[r], high[r], wide);
                store_block(to[r] + at, left, words, vectors);
            }
        }
    }
}

/* Makes `row` of an axis that interpolates, and its like after it; or nothing, if it has none. Returns how many. */
INLINE int down_between(const rf_down *job, const rf_down_row *row, const rf_down_row *end, size_t bytes, bool wide,
                        bool spread) {
    const int count = row->taps - row->lead == 2 ? count_between(row, end) : 1;
    if (count < 2) return 0;
#define INTERPOLATE(count)                                                    \
    (row->lead ? interpolate_rows(job, row, count, bytes, wide, spread, true) \
               : interpolate_rows(job, row, count, bytes, wide, spread, false))
    count == 2 ? INTERPOLATE(2) : count == 3 ? INTERPOLATE(3) : INTERPOLATE(4);
#undef INTERPOLATE
    return count;
}
