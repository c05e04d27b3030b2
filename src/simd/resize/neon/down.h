/* The vertical pass, for any channel count. A group is one row of int16. */
#include "sums.h"

enum { RUN_VECTORS = 3, RUN = RUN_VECTORS * RF_BLOCK }; /* values whose sums stay in registers */

INLINE void store_run(uint8_t *to, const uint8x16_t *run, bool spread) {
    if (!spread) {
        RF_UNROLLED_FOR (int i = 0; i < RUN_VECTORS; i++) vst1q_u8(to + i * RF_BLOCK, run[i]);
        return;
    }
    const uint8x16_t gaps = {0, 1, 2, 99, 3, 4, 5, 99, 6, 7, 8, 99, 9, 10, 11, 99};
    vst1q_u8(to, vqtbl1q_u8(run[0], gaps));
    vst1q_u8(to + 16, vqtbl1q_u8(vextq_u8(run[0], run[1], 12), gaps));
    vst1q_u8(to + 32, vqtbl1q_u8(vextq_u8(run[1], run[2], 8), gaps));
    vst1q_u8(to + 48, vqtbl1q_u8(run[2], vaddq_u8(gaps, vdupq_n_u8(4))));
}

/* The last run overlaps the one before, so n is RUN or more. */
INLINE void down_row(uint8_t *to, const uint8_t *const *groups, size_t at, size_t n, rf_window window, bool wide,
                     bool spread) {
    const int32x4_t scaling = scaling_for(window.shift);
    for (size_t next = 0; next < n; next += RUN) {
        const size_t x = RF_MIN(next, n - RUN);
        uint8x16_t run[RUN_VECTORS];
        WEIGH(run, RUN_VECTORS, window, scaling, wide, load_words, groups[t] + 2 * (at + x));
        store_run(to + (spread ? x / 3 * 4 : x), run, spread);
    }
}

INLINE void down_rows(const rf_down *shared, const rf_down_row *rows, int count, bool wide, bool spread) {
    const rf_down job = *shared; /* which no store to the target can change */
    const size_t n = job.values;
    for (int i = 0; i < count; i++) {
        const rf_down_row row = rows[i];
        const rf_window window = rf_row_window(job.axis, &row, wide);
        for (int p = 0; p < job.planes; p++) {
            uint8_t short_row[RUN / 3 * 4], *to = row.to + p * job.plane_pitch;
            down_row(n < RUN ? short_row : to, row.groups, p * job.plane_values, RF_MAX(n, RUN), window, wide, spread);
            if (n < RUN) memcpy(to, short_row, spread ? n / 3 * 4 : n);
        }
    }
}

static void down(const rf_down *job, const rf_down_row *rows, int count) {
    if (job->axis->high && job->spread)
        down_rows(job, rows, count, true, true);
    else if (job->axis->high)
        down_rows(job, rows, count, true, false);
    else if (job->spread)
        down_rows(job, rows, count, false, true);
    else
        down_rows(job, rows, count, false, false);
}

INLINE void down_first_row(uint8_t *to, const uint8_t *const *rows, ptrdiff_t at, size_t n, rf_window window,
                           int vectors, bool wide) {
    const int32x4_t scaling = scaling_for(window.shift);
    const size_t bytes = (size_t)vectors * RF_BLOCK;
    for (size_t next = 0; next < n; next += bytes) {
        const ptrdiff_t x = (ptrdiff_t)RF_MIN(next, n - bytes);
        uint8x16_t run[RUN_VECTORS];
        WEIGH(run, vectors, window, scaling, wide, load_bytes, rows[t] + (at + x));
        RF_UNROLLED_FOR (int i = 0; i < vectors; i++) vst1q_u8(to + x + i * RF_BLOCK, run[i]);
    }
}

INLINE void down_first_by_length(uint8_t *to, const uint8_t *const *rows, ptrdiff_t at, size_t n, rf_window window,
                                 bool wide) {
    if (n >= RUN) {
        down_first_row(to, rows, at, n, window, RUN_VECTORS, wide);
    } else if (n >= RF_BLOCK) {
        down_first_row(to, rows, at, n, window, 1, wide);
    } else { /* too short to be read with a vector */
        uint8_t copy[RF_BLOCK] = {0};
        uint8x16_t result;
        WEIGH(&result, 1, window, scaling_for(window.shift), wide, load_bytes, memcpy(copy, rows[t] + at, n));
        memcpy(to, &result, n);
    }
}

static void down_first(uint8_t *to, const uint8_t *const *rows, ptrdiff_t at, size_t n, const rf_window *window) {
    if (window->high)
        down_first_by_length(to, rows, at, n, *window, true);
    else
        down_first_by_length(to, rows, at, n, *window, false);
}
