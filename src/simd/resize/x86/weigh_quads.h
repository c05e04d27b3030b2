/* Weighs columns of four bytes (AVX-512). Windows are padded further than with pairs, but a long
 * one takes half the loads, and 22-bit weights take three products for four taps, not four:
 *   column    u8   | p0 p1 p2 p3 | p0 p1 p2 p3 | ...
 *   a limb    i8   | w0 w1 w2 w3 | w0 w1 w2 w3 | ... */
#include "byte_limbs.h"

enum { LISTED_TAPS = VEC_BYTES / sizeof(int16_t) };

static bool quads_suit(const rf_axis *axis) {
    return axis->taps > (axis->high ? 6 : 8);
}

INLINE void weigh_quad_outputs(const rf_across *job, int first, int end, int channels, int limbs) {
    const column_plan *plan = job->plan;
    const rounding round = rounding_for(job->axis->shift, false);
    const size_t window = (size_t)plan->window;
    const int together = outputs_together(channels);
    const bool planar = channels > 1 && job->plane_values;
    vec *packed = plan->packed;
    for (int x = first; x < end; x += 4) {
        vec words[2 * RF_MOST_CHANNELS];
        RF_UNROLLED_FOR (int j = 0; j < 4; j += together) {
            fetch_for_outputs(job, x + j, together);
            const vec *from[4];
            const int32_t *weights = plan->limbs + (size_t)(x + j) * window * limbs;
            vec parts[2 * RF_MOST_CHANNELS][3], sums[2 * RF_MOST_CHANNELS];
            RF_UNROLLED_FOR (int i = 0; i < together; i++)
                from[i] = (const vec *)((const uint8_t *)plan->columns + plan->starts[x + j + i].column);
            RF_UNROLLED_FOR (int i = 0; i < together * channels; i++)
                RF_UNROLLED_FOR (int limb = 0; limb < limbs; limb++)
                    parts[i][limb] = limb < limbs - 1 ? _mm512_setzero_si512() : round.half;
            const int32_t *const stop = weights + window * together * limbs;
            do {
                RF_UNROLLED_FOR (int i = 0; i < together; i++) {
                    RF_UNROLLED_FOR (int c = 0; c < channels; c++) {
                        const vec pixels = v_settled(from[i][c]);
                        vec *part = parts[i * channels + c];
                        RF_UNROLLED_FOR (int limb = 0; limb < limbs; limb++)
                            part[limb] =
                                add_four_products(part[limb], pixels, _mm512_set1_epi32(weights[i * limbs + limb]));
                    }
                    from[i] += channels;
                    UNINDEXED(from[i]);
                }
                weights += together * limbs;
            } while (weights < stop);
            RF_UNROLLED_FOR (int i = 0; i < together * channels; i++) {
                sums[i] = v_settled(parts[i][0]);
                RF_UNROLLED_FOR (int limb = 1; limb < limbs; limb++)
                    sums[i] = _mm512_add_epi32(_mm512_slli_epi32(sums[i], 8), v_settled(parts[i][limb]));
                sums[i] = drop_fraction(sums[i], &round);
            }
            if (planar)
                narrow_outputs(words, sums, j, channels, true, &round);
            else
                narrow_outputs(words, sums, j, channels, false, &round);
        }
        packed = pack_outputs(packed, words, channels, planar);
    }
}

INLINE void weigh_quads_by_channels(const rf_across *job, int first, int end, int limbs) {
    switch (job->source.channels) {
        case 1: weigh_quad_outputs(job, first, end, 1, limbs); break;
        case 2: weigh_quad_outputs(job, first, end, 2, limbs); break;
        case 3: weigh_quad_outputs(job, first, end, 3, limbs); break;
        default: weigh_quad_outputs(job, first, end, 4, limbs);
    }
}

static TARGET void weigh_quads(const rf_across *job, int first, int end) {
    if (byte_limbs_of(job->axis) == 2)
        weigh_quads_by_channels(job, first, end, 2);
    else
        weigh_quads_by_channels(job, first, end, 3);
}

/* Taps [first, first + LISTED_TAPS) of a window, where those outside it are zero. */
INLINE vec load_taps(const int16_t *weights, int first, int count) {
    const uint64_t inside = (1ull << RF_CLAMP(count - first, 0, (int)LISTED_TAPS)) - (1ull << RF_MAX(-first, 0));
    return _mm512_maskz_loadu_epi16((__mmask32)inside, (const void *)((uintptr_t)weights + first * sizeof *weights));
}

/* Lists the limbs as they are used: by column, then by output of those weighed together, the highest first. */
static TARGET void plan_quads(rf_across *job, rf_arena *arena) {
    column_plan *plan = plan_columns(job, arena, 4, weigh_quads);
    if (!plan) return;
    const int limbs = byte_limbs_of(job->axis), together = outputs_together(job->source.channels);
    const size_t output_size = (size_t)plan->window * limbs, column_size = (size_t)together * limbs;
    int32_t *table = rf_take(arena, RF_ROUND_UP(job->count, 4) * output_size * sizeof *table);
    plan->limbs = table;
    for (int x = 0; table && x < job->count; x++) {
        const rf_window window = rf_window_of(job->axis, job->first + x, 0);
        const int lead = window_position(job, plan, x) & 3, member = x & (together - 1);
        int32_t *to = table + (x - member) * output_size + member * limbs;
        for (int column = 0; column < plan->window; column += LISTED_TAPS / 4) {
            const int tap = 4 * column - lead, listed = RF_MIN(plan->window - column, (int)LISTED_TAPS / 4);
            vec words[3];
            int32_t quads[3][LISTED_TAPS / 4];
            split_into_bytes(words, load_taps(window.low, tap, window.taps),
                             window.high ? load_taps(window.high, tap, window.taps) : _mm512_setzero_si512());
            RF_UNROLLED_FOR (int limb = 0; limb < 3; limb++)
                _mm256_storeu_si256((void *)quads[limb], _mm512_cvtepi16_epi8(words[limb]));
            for (int k = 0; k < listed; k++, to += column_size) {
                to[0] = quads[0][k]; /* overwritten where there are two limbs */
                to[limbs - 2] = quads[1][k];
                to[limbs - 1] = quads[2][k];
            }
        }
    }
}
