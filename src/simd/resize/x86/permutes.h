/* The horizontal pass for short windows, where any byte can move to any place of a vector (AVX-512
 * VBMI). It needs no transposition.
 *
 * A "step" makes a few neighbouring pixels. One permute brings a "run" of four taps of each value
 * into an int32, and the next run is the same permute, four pixels on:
 *   permuted   u8   | R0 R2 R1 R3 | G0 G2 G1 G3 | B0 B2 B1 B3 | R2 R4 R3 R5 | ...
 *   a limb     i8   | a0 a2 a1 a3 | a0 a2 a1 a3 | a0 a2 a1 a3 | b0 b2 b1 b3 | ...
 * In this order, a mask turns a run of only two taps into int16, which saves it a product. */
#include "permute_plan.h"

/* What is known at compile time. */
typedef struct {
    int runs, limbs;
    bool one_load, ends_in_pair, clips;
} permute_shape;

/* What stays the same for a whole strip. */
typedef struct {
    vec half, shift, fields, next_run;
    ptrdiff_t run_bytes, readable;
} permute_constants;

/* Four rows of one plane. */
typedef struct {
    const uint8_t *rows[ROWS_AT_ONCE];
    uint8_t *to[2];
    uintptr_t ahead; /* from each row to its like in the next strip */
} four_rows;

typedef enum { WHOLE_VECTORS, MASKED_STORES, MASKED_LOADS_TOO } step_care;

static inline int first_limb(permute_shape shape) {
    return shape.runs == 1 && shape.ends_in_pair;
}

/* The runs stay in registers, so that one sum can take all limbs in turn. */
VBMI_INLINE void sum_step(vec *sums, const uint8_t *const *rows, ptrdiff_t at, const vec *table,
                          const permute_constants *c, permute_shape shape, step_care care) {
    const int quads = shape.runs - shape.ends_in_pair;
    vec pixels[ROWS_AT_ONCE][MOST_RUNS], bytes[ROWS_AT_ONCE], permute = table[0];
    RF_UNROLLED_FOR (int k = 0; k < shape.runs; k++, at += c->run_bytes) {
        UNINDEXED(at);
        if (k && shape.one_load) permute = _mm512_add_epi8(permute, c->next_run);
        RF_UNROLLED_FOR (int r = 0; r < ROWS_AT_ONCE; r++) {
            if (!k || !shape.one_load)
                bytes[r] =
                    v_settled(care == MASKED_LOADS_TOO ? v_load_part(rows[r] + at, (size_t)RF_MAX(c->readable - at, 0))
                                                       : v_load(rows[r] + at));
            pixels[r][k] = k < quads ? _mm512_permutexvar_epi8(permute, bytes[r])
                                     : _mm512_maskz_permutexvar_epi8(0x5555555555555555, permute, bytes[r]);
        }
    }
    RF_UNROLLED_FOR (int limb = 0; limb < 3; limb++) {
        if (limb < first_limb(shape) || limb >= shape.limbs) continue;
        RF_UNROLLED_FOR (int r = 0; r < ROWS_AT_ONCE; r++)
            sums[r] = limb > first_limb(shape) ? _mm512_slli_epi32(sums[r], 8) : c->half;
        RF_UNROLLED_FOR (int k = 0; k < MOST_RUNS; k++) {
            if (k >= (limb ? shape.runs : quads)) continue;
            const vec weights = table[1 + k * shape.limbs + limb];
            RF_UNROLLED_FOR (int r = 0; r < ROWS_AT_ONCE; r++)
                sums[r] = k == quads && limb == 1 ? v_multiply_add(sums[r], pixels[r][k], weights)
                                                  : add_four_products(sums[r], pixels[r][k], weights);
        }
    }
}

/* Four rows' sums to two vectors of row pairs. */
VBMI_INLINE void pair_rows(vec *pairs, vec *sums, const permute_constants *c, bool clips) {
    if (!clips) { /* each result is eight bits of its sum */
        RF_UNROLLED_FOR (int i = 0; i < 2; i++) {
            const vec upper = _mm512_maskz_multishift_epi64_epi8(0x1111111111111111, c->fields, sums[2 * i]);
            pairs[i] = _mm512_mask_multishift_epi64_epi8(upper, 0x4444444444444444, c->fields, sums[2 * i + 1]);
        }
        return;
    }
    RF_UNROLLED_FOR (int r = 0; r < ROWS_AT_ONCE; r++) sums[r] = _mm512_srav_epi32(sums[r], c->shift);
    const vec bytes = _mm512_packus_epi16(_mm512_packs_epi32(sums[0], sums[1]), _mm512_packs_epi32(sums[2], sums[3]));
    pairs[0] =
        _mm512_shuffle_epi8(bytes, v_each_lane(_mm_setr_epi8(0, -1, 4, -1, 1, -1, 5, -1, 2, -1, 6, -1, 3, -1, 7, -1)));
    pairs[1] = _mm512_shuffle_epi8(
        bytes, v_each_lane(_mm_setr_epi8(8, -1, 12, -1, 9, -1, 13, -1, 10, -1, 14, -1, 11, -1, 15, -1)));
}

VBMI_INLINE void run_steps(const rf_across *job, const four_rows *four, const permute_constants *c, int first, int end,
                           permute_shape shape, step_care care) {
    const permute_plan *plan = job->plan;
    const size_t table_size = 1 + (size_t)(shape.runs * shape.limbs);
    const vec *table = plan->tables + (size_t)first * table_size;
    for (const permute_step *step = plan->step + first, *stop = plan->step + end; step < stop;
         step++, table += table_size) {
        vec sums[ROWS_AT_ONCE], pairs[2];
        const ptrdiff_t from = step->from, to = step->to;
        RF_UNROLLED_FOR (int r = 0; r < ROWS_AT_ONCE; r++)
            prefetch_lines((uintptr_t)four->rows[r] + ((uintptr_t)from + four->ahead), 1);
        sum_step(sums, four->rows, from, table, c, shape, care);
        pair_rows(pairs, sums, c, shape.clips);
        if (care == WHOLE_VECTORS) { /* the next step overwrites the excess */
            RF_UNROLLED_FOR (int i = 0; i < 2; i++) v_store(four->to[i] + to, pairs[i]);
            continue;
        }
        RF_UNROLLED_FOR (int i = 0; i < 2; i++) _mm512_mask_storeu_epi32(four->to[i] + to, step->mask, pairs[i]);
    }
}

VBMI_INLINE void run_strip(const rf_across *job, const uint8_t *const *rows, int count, uint8_t *const *groups,
                           permute_shape shape) {
    const permute_plan *plan = job->plan;
    const int shift = job->axis->shift;
    const permute_constants c = {
        .half = _mm512_set1_epi32(1 << (shift - 1 - 8 * (shape.limbs - 1 - first_limb(shape)))),
        .shift = _mm512_set1_epi32(shift),
        .fields = _mm512_set1_epi64(0x2020202000000000 + 0x0101010101010101 * shift),
        .next_run = _mm512_set1_epi8((char)(4 * job->source.step)),
        .run_bytes = 4 * job->source.step,
        .readable = job->readable,
    };
    const uintptr_t ahead = (uintptr_t)rows[PERMUTED_STRIP] - (uintptr_t)rows[0];
    for (int first = 0, end; first < plan->steps; first = end) {
        end = RF_MIN(first + plan->chunk, plan->steps);
        const int stores = RF_CLAMP(plan->whole_stores, first, end), loads = RF_CLAMP(plan->whole_loads, first, end);
        for (int p = 0; p < rf_planes(&job->source); p++) {
            const ptrdiff_t from = rf_plane_offset(&job->source, p),
                            to = 4 * (ptrdiff_t)p * RF_MAX(job->plane_values, 1);
            for (int r = 0; r < count; r += ROWS_AT_ONCE) {
                const four_rows four = {
                    {rows[r] + from, rows[r + 1] + from, rows[r + 2] + from, rows[r + 3] + from},
                    {groups[r / 2] + to, groups[r / 2 + 1] + to},
                    ahead,
                };
                run_steps(job, &four, &c, first, stores, shape, WHOLE_VECTORS);
                run_steps(job, &four, &c, stores, loads, shape, MASKED_STORES);
                run_steps(job, &four, &c, loads, end, shape, MASKED_LOADS_TOO);
            }
        }
    }
}

/* A function for each shape, so that each loop has the registers to itself. */
// clang-format off
#define FOUR_SHAPES(DO, runs, one_load, pair) \
    DO(runs, 2, one_load, pair, 0) DO(runs, 2, one_load, pair, 1) \
    DO(runs, 3, one_load, pair, 0) DO(runs, 3, one_load, pair, 1)
#define EIGHT_SHAPES(DO, runs, one_load) FOUR_SHAPES(DO, runs, one_load, 0) FOUR_SHAPES(DO, runs, one_load, 1)
#define EACH_SHAPE(DO) \
    EIGHT_SHAPES(DO, 1, 1) EIGHT_SHAPES(DO, 2, 0) EIGHT_SHAPES(DO, 2, 1) \
    FOUR_SHAPES(DO, 3, 0, 0) FOUR_SHAPES(DO, 3, 1, 0)
#define KEY(runs, limbs, one_load, pair, clips) \
    ((runs) | ((limbs) & 1) << 2 | (one_load) << 3 | (pair) << 4 | (clips) << 5)
#define DEFINE(runs, limbs, one_load, pair, clips) \
    static VBMI __attribute__((noinline)) void strip_##runs##limbs##one_load##pair##clips( \
        const rf_across *job, const uint8_t *const *rows, int count, uint8_t *const *groups) { \
        run_strip(job, rows, count, groups, (permute_shape){runs, limbs, one_load, pair, clips}); \
    }
#define CASE(runs, limbs, one_load, pair, clips) \
    case KEY(runs, limbs, one_load, pair, clips): \
        strip_##runs##limbs##one_load##pair##clips(job, rows, count, groups); \
        break;

EACH_SHAPE(DEFINE)

static VBMI void across_permutes(const rf_across *job, const uint8_t *const *rows, int count, uint8_t *const *groups) {
    const permute_plan *plan = job->plan;
    switch (KEY(plan->runs, plan->limbs, plan->one_load, plan->ends_in_pair, job->axis->clips)) { EACH_SHAPE(CASE) }
}
// clang-format on
