/* Both passes of AVX2 where both axes interpolate, as in bilinear enlargement. Nothing is wider than
 * int16, so a vector holds 16 values, and a group is one row.
 *
 * A "block" is two vectors, which pack into 32 bytes of a target's row. Its lanes hold values
 * 0-7, 16-23, 8-15 and 24-31, so no permute follows. The last block overlaps the one before. */
#include "../../cpu.h"
#include "avx2.h"

#if RF_HAS_X86
#include "../../x86/vec_avx2.h"
/* The layer comes first. */
#include "interpolate_plan.h"
#include "sums.h"

enum { ROWS = 4 }; /* in a strip: their pointers and their groups' stay in registers */

INLINE vec interpolate_bytes(vec both, vec factor, vec high_limbs, bool wide) {
    const vec rise = rise_of_bytes(both, wide);
    if (!wide) return add_rise(V_BITS(and)(both, V(set1_epi16)(255)), rise, factor, factor, false);
    return round_wide(V(add_epi16)(V(mulhi_epi16)(rise, factor), V(maddubs_epi16)(both, high_limbs)));
}

INLINE void interpolate_plane(const interpolation_plan *plan, const uint8_t *const *strip, ptrdiff_t plane,
                              uint8_t *const *ring, ptrdiff_t to, uintptr_t ahead, bool wide) {
    const uint8_t *rows[ROWS];
    uint8_t *groups[ROWS];
    RF_UNROLLED_FOR (int r = 0; r < ROWS; r++) {
        rows[r] = strip[r] + plane;
        groups[r] = ring[r] + to;
        UNINDEXED(rows[r]);
        UNINDEXED(groups[r]);
    }
    const vec *table = plan->tables;
    const int32_t *at = plan->from[0], *fetch = plan->fetches;
    for (ptrdiff_t i = 0, end = plan->vectors * (ptrdiff_t)VEC_BYTES; i < end; i += 2 * VEC_BYTES) {
        prefetch_lines(ahead + (uintptr_t)*fetch++, ROWS / 2);
        RF_UNROLLED_FOR (int j = 0; j < 2; j++, at += LANES, table += 2 + wide) {
            const ptrdiff_t first = at[0], second = at[1];
            const vec mask = table[0], factor = table[1], high = table[1 + wide];
            RF_UNROLLED_FOR (int r = 0; r < ROWS; r++) {
                const vec both = V(shuffle_epi8)(v_load_two_blocks(rows[r] + first, rows[r] + second), mask);
                v_store(groups[r] + i + j * VEC_BYTES, interpolate_bytes(both, factor, high, wide));
            }
        }
    }
}

INLINE void interpolate_across(const rf_across *job, const uint8_t *const *strip, uint8_t *const *groups, bool wide) {
    for (int p = 0; p < (rf_by_planes(job) ? job->source.channels : 1); p++) {
        const ptrdiff_t plane = rf_by_planes(job) ? job->source.offset[p] : 0;
        interpolate_plane(job->plan, strip, plane, groups, 4 * (ptrdiff_t)p * job->plane_values,
                          (uintptr_t)strip[ROWS] + (uintptr_t)plane, wide);
    }
}

static TARGET void across_interpolating(const rf_across *job, const uint8_t *const *rows, int count,
                                        uint8_t *const *groups) {
    job->axis->high ? interpolate_across(job, rows, groups, true) : interpolate_across(job, rows, groups, false);
}

typedef struct {
    uint8_t *to;
    vec factor, high;
} row_between;

INLINE void interpolate_block(const row_between *rows, int count, ptrdiff_t at, const uint8_t *above,
                              const uint8_t *below, bool wide) {
    vec a[2], rise[2], words[2];
    RF_UNROLLED_FOR (int i = 0; i < 2; i++) {
        const vec b = v_load(below + i * VEC_BYTES);
        a[i] = v_settled(v_load(above + i * VEC_BYTES));
        rise[i] = wide ? V(sub_epi16)(b, a[i]) : V(sub_epi16)(a[i], b);
    }
    RF_UNROLLED_FOR (int r = 0; r < count; r++) {
        RF_UNROLLED_FOR (int i = 0; i < 2; i++) words[i] = add_rise(a[i], rise[i], rows[r].factor, rows[r].high, wide);
        v_store(rows[r].to + at, V(packus_epi16)(words[0], words[1]));
    }
}

INLINE void interpolate_rows(const rf_down *job, const rf_down_row *row, int count, ptrdiff_t last, bool wide) {
    const uint8_t *above = row->groups[0], *below = row->groups[row->taps - 1];
    row_between rows[MOST_ROWS_BETWEEN];
    RF_UNROLLED_FOR (int r = 0; r < count; r++) {
        const rf_window window = rf_row_window(job->axis, row + r, wide);
        rows[r] = (row_between){row[r].to, V(set1_epi16)(rise_factor(window.low[1], window.shift, wide)),
                                V(set1_epi16)(wide ? window.high[1] : 0)};
    }
    for (int left = job->planes;; above += 4 * job->plane_values, below += 4 * job->plane_values) {
        ptrdiff_t at = 0;
        for (; at < last; at += VEC_BYTES) interpolate_block(rows, count, at, above + 2 * at, below + 2 * at, wide);
        interpolate_block(rows, count, last, above + 2 * at, below + 2 * at, wide);
        if (!--left) return;
        RF_UNROLLED_FOR (int r = 0; r < count; r++) rows[r].to += job->plane_pitch;
    }
}

INLINE void interpolate_down(const rf_down *job, const rf_down_row *row, const rf_down_row *end, bool wide) {
    const ptrdiff_t last = (ptrdiff_t)rf_plane_bytes(job) - VEC_BYTES;
    for (int count; row < end; row += count) {
        count = count_between(row, end);
#define INTERPOLATE(count) interpolate_rows(job, row, count, last, wide)
        count == 1 ? INTERPOLATE(1) : count == 2 ? INTERPOLATE(2) : count == 3 ? INTERPOLATE(3) : INTERPOLATE(4);
#undef INTERPOLATE
    }
}

static TARGET void down_interpolating(const rf_down *job, const rf_down_row *rows, int count) {
    job->axis->high ? interpolate_down(job, rows, rows + count, true)
                    : interpolate_down(job, rows, rows + count, false);
}

TARGET bool rf_plan_interpolation(rf_across *job, rf_arena *arena) {
    if (!can_interpolate(job)) return false;
    job->run = across_interpolating;
    job->down = down_interpolating;
    job->ran = RF_RAN_DIRECT | RF_RAN_INTERPOLATE;
    job->group_rows = 1;
    job->strip_rows = ROWS;
    plan_interpolation(job, arena);
    return true;
}
#endif
