/* The horizontal pass of AVX2 for windows that lie close together. It needs no transposition: a
 * shuffle takes two taps of each value straight from the row.
 *   loaded     u8   | R0 G0 B0 R1 G1 B1 R2 G2 B2 R3 G3 B3 ...   |
 *   shuffled   i16  | R0 R1 | G0 G1 | B0 B1 | R2 R3 |
 *   weights    i16  | a0 a1 | a0 a1 | a0 a1 | b0 b1 | */
#include "../../cpu.h"
#include "avx2.h"

#if RF_HAS_X86
#include "../../x86/vec_avx2.h"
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
INLINE int first_of_load(direct_shape shape, int load) {
    return RF_MIN(load * shape.per_load, shape.pairs - shape.per_load);
}

INLINE void load_row(vec *to, const uint8_t *row, const direct_step *step, direct_shape shape) {
    RF_UNROLLED_FOR (int i = 0; i < loads_of(shape); i++) {
        const uint8_t *at =
            row + (shape.step ? RF_MIN(i * RF_BLOCK, last_pair_at(shape)) : first_of_load(shape, i) * step->pair_bytes);
        to[i] = shape.one_block ? v_each_lane(_mm_loadu_si128((const void *)(at + step->from[0])))
                                : v_load_two_blocks(at + step->from[0], at + step->from[1]);
    }
}

/* In each lane, the block that begins an even number of `bytes` into `low`, and goes on in `high`. */
INLINE vec slide(vec low, vec high, int bytes) {
#define SLIDE(bytes) \
    case bytes: return V(alignr_epi8)(high, low, bytes);
    switch (bytes) { SLIDE(2) SLIDE(4) SLIDE(6) SLIDE(8) SLIDE(10) SLIDE(12) SLIDE(14) default : return low; }
#undef SLIDE
}

INLINE vec pixels_of(const vec *loaded, int k, const direct_step *step, direct_shape shape) {
    const int last = loads_of(shape) - 1, at = 2 * shape.step * k, i = shape.step ? at / RF_BLOCK : k / shape.per_load;
    if (!shape.step) return V(shuffle_epi8)(loaded[i], step->masks[k - first_of_load(shape, i)]);
    if (k == shape.pairs - 1) return V(shuffle_epi8)(loaded[last], step->masks[0]);
    const vec next =
        i + 1 < last ? loaded[i + 1] : slide(loaded[last], loaded[last], last * RF_BLOCK - last_pair_at(shape));
    return V(shuffle_epi8)(slide(loaded[i], next, at % RF_BLOCK), step->masks[0]);
}

/* Two rows. As bytes, they share a product with the high limb. */
INLINE vec make_group(const uint8_t *const *rows, const direct_step *step, const row_pairing *pairing,
                      direct_shape shape, bool wide) {
    vec loaded[2][MOST_DIRECT_PAIRS], lower[2] = {0}, upper = {0};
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
    if (!wide) return pair_rows(lower[0], lower[1], pairing);
    const vec by_turns = v_each_lane(_mm_setr_epi8(0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15));
    return pair_wide_rows(lower, V(shuffle_epi8)(upper, by_turns));
}

INLINE void run_direct(const rf_across *job, const uint8_t *const *strip, uint8_t *const *ring, direct_shape shape,
                       bool wide, bool clips) {
    const int lines = shape.one_block   ? 2
                      : shape.step == 1 ? shape.pairs / 2 + 2
                                        : shape.pairs + 1; /* about what a step takes from the strip */
    const direct_plan *plan = job->plan;
    const row_pairing pairing = pairing_for(job->axis->shift);
    const bool by_planes = rf_by_planes(job);
    direct_step step = {.pair_bytes = 2 * job->source.step};
    const vec next_pair = V(set1_epi8)((char)step.pair_bytes);
    const ptrdiff_t steps = plan->steps;
    for (int p = 0; p < (by_planes ? job->source.channels : 1); p++) {
        const ptrdiff_t plane = by_planes ? job->source.offset[p] : 0;
        volatile const uintptr_t ahead = (uintptr_t)strip[STRIP] + (uintptr_t)plane;
        const uint8_t *rows[STRIP];
        RF_UNROLLED_FOR (int r = 0; r < STRIP; r++) {
            rows[r] = strip[r] + plane;
            UNINDEXED(rows[r]);
        }
        /* Registers are scarce. These ends stay in memory, and one index counts up to them all. */
        uint8_t *volatile groups[STRIP / 2];
        const uint8_t *volatile const places = (const uint8_t *)(plan->places + steps);
        RF_UNROLLED_FOR (int g = 0; g < STRIP / 2; g++)
            groups[g] = ring[g] + 4 * (ptrdiff_t)p * job->plane_values + steps * VEC_BYTES;
        const vec *table = plan->tables;
        for (ptrdiff_t i = -steps * (ptrdiff_t)sizeof *plan->places; i; i += sizeof *plan->places) {
            UNINDEXED(i);
            const step_places *place = (const step_places *)(places + i);
            RF_UNROLLED_FOR (int lane = 0; lane < LANES; lane++) step.from[lane] = place->from[lane];
            prefetch_lines(ahead + (uintptr_t)place->fetch, lines);
            step.masks[0] = *table++;
            RF_UNROLLED_FOR (int k = 1; k < shape.per_load; k++)
                step.masks[k] = V(add_epi8)(step.masks[k - 1], next_pair);
            RF_UNROLLED_FOR (int k = 0; k < shape.pairs; k++)
                RF_UNROLLED_FOR (int limb = 0; limb <= wide; limb++) step.limbs[k][limb] = *table++;
            RF_UNROLLED_FOR (int g = 0; g < STRIP / 2; g++) {
                vec group = make_group(rows + 2 * g, &step, &pairing, shape, wide);
                if (clips) group = clip_words(group);
                v_store(groups[g] + i * (VEC_BYTES / (ptrdiff_t)sizeof *plan->places), group);
            }
        }
    }
}

/* A function for each shape, so that weights and masks stay in registers: pairs, per_load, one_block, step. */
// clang-format off
#define EACH_SHAPE(DO) \
    DO(1, 1, 1, 0) DO(2, 1, 1, 0) DO(3, 1, 1, 0) DO(4, 1, 1, 0) \
    DO(2, 2, 1, 0) DO(3, 2, 1, 0) DO(4, 2, 1, 0) DO(3, 3, 1, 0) \
    DO(1, 1, 0, 0) DO(2, 1, 0, 0) DO(3, 1, 0, 0) \
    DO(2, 2, 0, 0) DO(3, 2, 0, 0) DO(4, 2, 0, 0) DO(5, 2, 0, 0) DO(6, 2, 0, 0) \
    DO(3, 3, 0, 0) DO(5, 3, 0, 0) DO(6, 3, 0, 0) \
    DO(4, 1, 0, 1) DO(5, 1, 0, 1) DO(6, 1, 0, 1) DO(7, 1, 0, 1) \
    DO(3, 1, 0, 3) DO(4, 1, 0, 3) DO(5, 1, 0, 3) DO(6, 1, 0, 3) DO(7, 1, 0, 3) \
    DO(3, 1, 0, 4) DO(4, 1, 0, 4) DO(5, 1, 0, 4) DO(6, 1, 0, 4) DO(7, 1, 0, 4)
#define NAME(a, b, c, d, wide, clips) direct_##a##_##b##c##d##_##wide##clips
#define DEFINE_ONE(a, b, c, d, wide, clips) \
    static TARGET void NAME(a, b, c, d, wide, clips)( \
        const rf_across *job, const uint8_t *const *rows, int count, uint8_t *const *groups) { \
        run_direct(job, rows, groups, (direct_shape){a, b, c, d}, wide, clips); \
    }
#define DEFINE(...) \
    DEFINE_ONE(__VA_ARGS__, 0, 0) DEFINE_ONE(__VA_ARGS__, 0, 1) DEFINE_ONE(__VA_ARGS__, 1, 0) DEFINE_ONE(__VA_ARGS__, 1, 1)
#define ENTRY(...) \
    {{__VA_ARGS__}, {{NAME(__VA_ARGS__, 0, 0), NAME(__VA_ARGS__, 0, 1)}, {NAME(__VA_ARGS__, 1, 0), NAME(__VA_ARGS__, 1, 1)}}},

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
    plan.places = rf_take(arena, (size_t)steps * sizeof *plan.places);
    plan.tables = rf_take(arena, (size_t)steps * (1 + (plan.shape.pairs << wide)) * sizeof(vec));
    job->run = kernel->run[wide][job->axis->clips];
    job->ran = RF_RAN_DIRECT;
    if (rf_arena_full(arena)) return true;
    *kept = plan;
    list_steps(job, kept);
    return true;
}
#endif
