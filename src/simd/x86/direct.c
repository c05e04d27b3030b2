/* The horizontal pass of AVX2 for windows that lie close together. It needs no transposition: a
 * shuffle takes two taps of each value straight from the row.
 *   loaded     u8   | R0 G0 B0 R1 G1 B1 R2 G2 B2 R3 G3 B3 ...   |
 *   shuffled   i16  | R0 R1 | G0 G1 | B0 B1 | R2 R3 |
 *   weights    i16  | a0 a1 | a0 a1 | a0 a1 | b0 b1 | */
#include "../cpu.h"
#include "avx2.h"

#if RF_HAS_X86
#include "vec_avx2.h"
/* The layer comes first. */
#include "direct_plan.h"
#include "pair_rows.h"
#include "sums.h"

/* What a step's rows share. */
typedef struct {
    ptrdiff_t pair_bytes;
    vec masks[MOST_PER_LOAD], limbs[MOST_DIRECT_PAIRS][2];
} direct_step;

/* The last load ends with the last pair, so it may skip some of its own. */
INLINE void sum_row(vec *sums, const uint8_t *row, const ptrdiff_t *from, const direct_step *step, direct_shape shape,
                    bool wide) {
    RF_UNROLLED_FOR (int done = 0; done < shape.pairs; done += shape.per_load) {
        const int first = RF_MIN(done, shape.pairs - shape.per_load);
        const uint8_t *at = row + first * step->pair_bytes;
        const vec bytes = shape.one_block ? v_each_lane(_mm_loadu_si128((const void *)(at + from[0])))
                                          : v_load_two_blocks(at + from[0], at + from[1]);
        RF_UNROLLED_FOR (int k = done; k < first + shape.per_load; k++) {
            const vec pixels = V(shuffle_epi8)(bytes, step->masks[k - first]);
            RF_UNROLLED_FOR (int i = 0; i <= wide; i++)
                sums[i] =
                    k ? v_multiply_add(sums[i], pixels, step->limbs[k][i]) : V(madd_epi16)(pixels, step->limbs[k][i]);
        }
    }
}

INLINE void run_direct(const rf_across *job, const uint8_t *const *strip, uint8_t *const *ring, direct_shape shape,
                       bool wide, bool clips) {
    /* Copies, which no store can alias. */
    const uint8_t *rows[STRIP];
    uint8_t *groups[STRIP / 2];
    RF_UNROLLED_FOR (int r = 0; r < STRIP; r++) rows[r] = strip[r];
    RF_UNROLLED_FOR (int g = 0; g < STRIP / 2; g++) groups[g] = ring[g];
    const uintptr_t ahead = job->streams ? (uintptr_t)strip[STRIP] : 0;
    const int lines = shape.one_block ? 2 : shape.pairs + 1; /* about what a step takes from the strip */
    const direct_plan *plan = job->plan;
    const row_pairing pairing = pairing_for(job->axis->shift);
    const bool by_planes = channels_in_a_step(job) == 1;
    direct_step step = {.pair_bytes = 2 * job->source.step};
    const vec next_pair = V(set1_epi8)((char)step.pair_bytes);
    for (int p = 0; p < (by_planes ? job->source.channels : 1); p++) {
        const ptrdiff_t plane = by_planes ? job->source.offset[p] : 0;
        ptrdiff_t to = 4 * (ptrdiff_t)p * job->plane_values;
        const vec *table = plan->tables;
        for (int32_t (*at)[LANES] = plan->from, (*stop)[LANES] = at + plan->steps; at < stop; at++, to += VEC_BYTES) {
            const ptrdiff_t from[LANES] = {plane + (*at)[0], plane + (*at)[1]};
            if (ahead) prefetch_lines(ahead + (uintptr_t)(plane + (ptrdiff_t)(*at)[0] * STRIP), lines);
            step.masks[0] = *table++;
            RF_UNROLLED_FOR (int k = 1; k < shape.per_load; k++)
                step.masks[k] = V(add_epi8)(step.masks[k - 1], next_pair);
            RF_UNROLLED_FOR (int k = 0; k < shape.pairs; k++)
                RF_UNROLLED_FOR (int i = 0; i <= wide; i++) step.limbs[k][i] = *table++;
            RF_UNROLLED_FOR (int g = 0; g < STRIP / 2; g++) {
                vec sums[2][2];
                RF_UNROLLED_FOR (int r = 0; r < 2; r++) sum_row(sums[r], rows[2 * g + r], from, &step, shape, wide);
                vec group = pair_rows(sums[0], sums[1], &pairing, wide);
                if (clips) group = V(min_epi16)(V(max_epi16)(group, V_BITS(setzero)()), V(set1_epi16)(255));
                v_store(groups[g] + to, group);
            }
        }
    }
}

/* A function for each shape, so that weights and masks stay in registers. */
// clang-format off
#define EACH_SHAPE(DO) \
    DO(1, 1, 0) DO(1, 1, 1) \
    DO(2, 1, 0) DO(2, 1, 1) DO(2, 2, 0) DO(2, 2, 1) \
    DO(3, 1, 0) DO(3, 1, 1) DO(3, 2, 0) DO(3, 2, 1) DO(3, 3, 0) DO(3, 3, 1) \
    DO(4, 1, 0) DO(4, 1, 1) DO(4, 2, 0) DO(4, 2, 1) \
    DO(5, 1, 0) DO(5, 2, 0) DO(5, 3, 0) \
    DO(6, 1, 0) DO(6, 2, 0) DO(6, 3, 0)
#define NAME(pairs, per_load, one_block, wide, clips) direct_##pairs##per_load##one_block##wide##clips
#define DEFINE_ONE(pairs, per_load, one_block, wide, clips) \
    static TARGET void NAME(pairs, per_load, one_block, wide, clips)( \
        const rf_across *job, const uint8_t *const *rows, int count, uint8_t *const *groups) { \
        run_direct(job, rows, groups, (direct_shape){pairs, per_load, one_block}, wide, clips); \
    }
#define DEFINE(a, b, c) \
    DEFINE_ONE(a, b, c, 0, 0) DEFINE_ONE(a, b, c, 0, 1) DEFINE_ONE(a, b, c, 1, 0) DEFINE_ONE(a, b, c, 1, 1)
#define ENTRY(a, b, c) \
    {{a, b, c}, {{NAME(a, b, c, 0, 0), NAME(a, b, c, 0, 1)}, {NAME(a, b, c, 1, 0), NAME(a, b, c, 1, 1)}}},

EACH_SHAPE(DEFINE)

static const direct_kernel direct_kernels[] = {EACH_SHAPE(ENTRY)};
// clang-format on

TARGET bool rf_plan_direct(rf_across *job, rf_arena *arena) {
    const int steps = RF_DIVIDE_UP(job->count * channels_in_a_step(job), VEC_INTS);
    const direct_kernel *kernel =
        choose_direct(job, steps, direct_kernels, sizeof direct_kernels / sizeof *direct_kernels);
    if (!kernel) return false;
    const bool wide = job->axis->high;
    direct_plan plan = {kernel->shape, steps}, *kept = job->plan = rf_take(arena, sizeof plan);
    plan.from = rf_take(arena, (size_t)steps * sizeof *plan.from);
    plan.tables = rf_take(arena, (size_t)steps * (1 + (plan.shape.pairs << wide)) * sizeof(vec));
    job->run = kernel->run[wide][job->axis->clips];
    if (rf_arena_full(arena)) return true;
    *kept = plan;
    list_steps(job, kept);
    return true;
}
#endif
