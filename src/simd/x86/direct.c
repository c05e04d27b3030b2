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
    ptrdiff_t pair_bytes, from[LANES];
    vec masks[MOST_PER_LOAD], limbs[MOST_DIRECT_PAIRS][2];
} direct_step;

/* The last load ends with the last pair, so it may skip some of its own. */
INLINE int first_of_load(direct_shape shape, int pair) {
    return RF_MIN(pair - pair % shape.per_load, shape.pairs - shape.per_load);
}

/* to[k] gets the bytes that hold pair k. */
INLINE void load_row(vec *to, const uint8_t *row, const direct_step *step, direct_shape shape) {
    RF_UNROLLED_FOR (int k = 0; k < shape.pairs; k++) {
        const uint8_t *at = row + first_of_load(shape, k) * step->pair_bytes;
        if (k % shape.per_load)
            to[k] = to[k - 1];
        else if (shape.loads == ONE_BLOCK)
            to[k] = v_each_lane(_mm_loadu_si128((const void *)(at + step->from[0])));
        else if (!lies_between(shape, k))
            to[k] = v_load_two_blocks(at + step->from[0], at + step->from[1]);
    }
}

INLINE vec pixels_of(const vec *loaded, int k, const direct_step *step, direct_shape shape) {
    const vec bytes = lies_between(shape, k) ? V(alignr_epi8)(loaded[k + 1], loaded[k - 1], 8) : loaded[k];
    return V(shuffle_epi8)(bytes, step->masks[k - first_of_load(shape, k)]);
}

/* Two rows. As bytes, they share a product with the high limb. */
INLINE vec make_group(const uint8_t *const *rows, const direct_step *step, const row_pairing *pairing,
                      direct_shape shape, bool wide) {
    vec loaded[2][MOST_DIRECT_PAIRS], lower[2], upper;
    RF_UNROLLED_FOR (int r = 0; r < 2; r++) load_row(loaded[r], rows[r], step, shape);
    RF_UNROLLED_FOR (int k = 0; k < shape.pairs; k++) {
        const vec *limbs = step->limbs[k];
        vec pixels[2];
        RF_UNROLLED_FOR (int r = 0; r < 2; r++) {
            pixels[r] = pixels_of(loaded[r], k, step, shape);
            lower[r] = k ? v_multiply_add(lower[r], pixels[r], limbs[0]) : V(madd_epi16)(pixels[r], limbs[0]);
        }
        if (!wide) continue;
        const vec products = V(maddubs_epi16)(V(packus_epi16)(pixels[0], pixels[1]), limbs[1]);
        upper = k ? v_settled(V(add_epi16)(upper, products)) : products;
    }
    if (!wide) return pair_rows(lower, lower + 1, pairing, false);
    const vec by_turns = v_each_lane(_mm_setr_epi8(0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15));
    const vec carries = v_blend_words(V(srli_epi32)(lower[0], 16), lower[1]);
    return V(mulhrs_epi16)(V(add_epi16)(carries, V(shuffle_epi8)(upper, by_turns)), pairing->rounder);
}

INLINE void run_direct(const rf_across *job, const uint8_t *const *strip, uint8_t *const *ring, direct_shape shape,
                       bool wide, bool clips) {
    const int lines = shape.loads == ONE_BLOCK ? 2 : shape.pairs + 1; /* about what a step takes from the strip */
    const direct_plan *plan = job->plan;
    const row_pairing pairing = pairing_for(job->axis->shift);
    const bool by_planes = rf_by_planes(job);
    direct_step step = {.pair_bytes = shape.loads == HALVES ? 8 : 2 * job->source.step};
    const vec next_pair = V(set1_epi8)((char)step.pair_bytes);
    const ptrdiff_t steps = plan->steps;
    for (int p = 0; p < (by_planes ? job->source.channels : 1); p++) {
        const ptrdiff_t plane = by_planes ? job->source.offset[p] : 0;
        const uintptr_t ahead = job->streams ? (uintptr_t)strip[STRIP] + (uintptr_t)plane : 0;
        const uint8_t *rows[STRIP];
        RF_UNROLLED_FOR (int r = 0; r < STRIP; r++) {
            rows[r] = strip[r] + plane;
            UNINDEXED(rows[r]);
        }
        /* Registers are scarce. These ends stay in memory, and one index counts up to them all. */
        uint8_t *volatile groups[STRIP / 2];
        const uint8_t *volatile const places = (const uint8_t *)(plan->from + steps);
        RF_UNROLLED_FOR (int g = 0; g < STRIP / 2; g++)
            groups[g] = ring[g] + 4 * (ptrdiff_t)p * job->plane_values + steps * VEC_BYTES;
        const vec *table = plan->tables;
        for (ptrdiff_t i = -steps * (ptrdiff_t)sizeof *plan->from; i; i += sizeof *plan->from) {
            UNINDEXED(i);
            const int32_t *from = (const int32_t *)(places + i);
            RF_UNROLLED_FOR (int lane = 0; lane < LANES; lane++) step.from[lane] = from[lane];
            if (ahead) prefetch_lines(ahead + (uintptr_t)step.from[0] * STRIP, lines);
            step.masks[0] = *table++;
            RF_UNROLLED_FOR (int k = 1; k < shape.per_load; k++)
                step.masks[k] = V(add_epi8)(step.masks[k - 1], next_pair);
            RF_UNROLLED_FOR (int k = 0; k < shape.pairs; k++)
                RF_UNROLLED_FOR (int limb = 0; limb <= wide; limb++) step.limbs[k][limb] = *table++;
            RF_UNROLLED_FOR (int g = 0; g < STRIP / 2; g++) {
                vec group = make_group(rows + 2 * g, &step, &pairing, shape, wide);
                if (clips) group = V(min_epi16)(V(max_epi16)(group, V_BITS(setzero)()), V(set1_epi16)(255));
                v_store(groups[g] + i * (VEC_BYTES / (ptrdiff_t)sizeof *plan->from), group);
            }
        }
    }
}

/* A function for each shape, so that weights and masks stay in registers. */
// clang-format off
#define EACH_SHAPE(DO) \
    DO(1, 1, TWO_BLOCKS) DO(2, 1, TWO_BLOCKS) DO(3, 1, TWO_BLOCKS) DO(4, 1, TWO_BLOCKS) DO(5, 1, TWO_BLOCKS) \
    DO(6, 1, TWO_BLOCKS) DO(2, 2, TWO_BLOCKS) DO(3, 2, TWO_BLOCKS) DO(4, 2, TWO_BLOCKS) DO(5, 2, TWO_BLOCKS) \
    DO(6, 2, TWO_BLOCKS) DO(3, 3, TWO_BLOCKS) DO(5, 3, TWO_BLOCKS) DO(6, 3, TWO_BLOCKS) \
    DO(1, 1, ONE_BLOCK) DO(2, 1, ONE_BLOCK) DO(3, 1, ONE_BLOCK) DO(4, 1, ONE_BLOCK) \
    DO(2, 2, ONE_BLOCK) DO(3, 2, ONE_BLOCK) DO(4, 2, ONE_BLOCK) DO(3, 3, ONE_BLOCK) \
    DO(3, 1, HALVES) DO(4, 1, HALVES) DO(5, 1, HALVES) DO(6, 1, HALVES)
#define NAME(pairs, per_load, loads, wide, clips) direct_##pairs##per_load##_##loads##_##wide##clips
#define DEFINE_ONE(pairs, per_load, loads, wide, clips) \
    static TARGET void NAME(pairs, per_load, loads, wide, clips)( \
        const rf_across *job, const uint8_t *const *rows, int count, uint8_t *const *groups) { \
        run_direct(job, rows, groups, (direct_shape){pairs, per_load, loads}, wide, clips); \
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
