/* The horizontal pass of AVX2 for strong reductions in which a pixel lies in two windows at most, as
 * with bilinear, and weights have one limb. It shuffles each pixel once, for both, and stores nothing but results.
 *
 * A lane is a row, and a load is four pixels. Four channels take two products for each window:
 *   first    i16  | R0 R1 | G0 G1 | B0 B1 | A0 A1 |
 *   second   i16  | R2 R3 | G2 G3 | B2 B3 | A2 A3 |
 * With three channels, the windows share the second:
 *   first    i16  | R0 R1 | R2 R3 | G0 G1 | G2 G3 |
 *   second   i16  | B0 B1 | B2 B3 | B0 B1 | B2 B3 | */
#include "../../cpu.h"
#include "avx2.h"

#if RF_HAS_X86
#include "../../x86/vec_avx2.h"
/* The layer comes first. */
#include "pair_rows.h"
#include "sums.h"
#include "sweep_plan.h"

enum { SWEPT_ROWS = 4, SWEPT_VECTORS = SWEPT_ROWS / LANES };

/* What is known at compile time. */
typedef struct {
    int channels;
    bool odd;
    int pairs; /* 0 unless it is known too, and the pixels are dense */
} sweep_shape;

typedef struct {
    vec own[2], shared;
} sweep_sums;

INLINE vec add_products(vec sum, vec pixels, vec weights, bool begins) {
    return v_settled(begins ? V(madd_epi16)(pixels, weights) : v_multiply_add(sum, pixels, weights));
}

INLINE void sweep_load(sweep_sums *sums, const uint8_t *const *rows, ptrdiff_t at, const sweep_masks *masks,
                       const sweep_weights *weights, sweep_shape shape, bool first) {
    const bool shares = shape.channels == 3, has_second = !(first && shape.odd);
    vec for_first[2];
    RF_UNROLLED_FOR (int side = 0; side < 2; side++)
        for_first[side] = shares ? V(broadcastq_epi64)(_mm_loadl_epi64((const void *)weights->low[side]))
                                 : weight_pair(weights->low[side], 0);
    RF_UNROLLED_FOR (int i = 0; i < SWEPT_VECTORS; i++, sums++) {
        const vec bytes = v_load_two_blocks(rows[i] + at, rows[i + 2] + at);
        const vec front = V(shuffle_epi8)(bytes, masks->first), back = V(shuffle_epi8)(bytes, masks->second);
        if (shares)
            sums->shared =
                add_products(sums->shared, back, v_each_lane(_mm_loadu_si128((const void *)weights->low)), false);
        RF_UNROLLED_FOR (int side = 0; side < 2; side++) {
            sums->own[side] = add_products(sums->own[side], front, for_first[side], first && side == BEGINNING);
            if (!shares && has_second)
                sums->own[side] = add_products(sums->own[side], back, weight_pair(weights->low[side], 1), false);
        }
    }
}

/* What hadd gives, but faster. */
INLINE vec add_neighbours(vec a, vec b) {
    const vec_float x = V(castsi256_ps)(a), y = V(castsi256_ps)(b);
    return V(add_epi32)(v_float_bits(V(shuffle_ps)(x, y, 0x88)), v_float_bits(V(shuffle_ps)(x, y, 0xdd)));
}

/* Returns the sums of the window that has ended, and gives its place to the one that has begun. */
INLINE vec end_window(sweep_sums *sums, sweep_shape shape) {
    const vec ended = shape.channels == 3 ? add_neighbours(sums->own[ENDING], sums->shared) : sums->own[ENDING];
    sums->own[ENDING] = sums->own[BEGINNING];
    sums->shared = V(bsrli_epi128)(sums->shared, 8);
    return ended;
}

/* Each lane of `results` is pixel x of a group. */
INLINE void store_pixel(const rf_across *job, uint8_t *const *groups, ptrdiff_t x, vec results, int channels) {
    if (x < job->count - 1) { /* the next pixel overwrites any excess */
        _mm_storeu_si128((void *)(groups[0] + 4 * x * channels), V(castsi256_si128)(results));
        _mm_storeu_si128((void *)(groups[1] + 4 * x * channels), V(extracti128_si256)(results, 1));
        return;
    }
    int32_t values[LANES][4];
    v_store(values, results);
    RF_UNROLLED_FOR (int lane = 0; lane < LANES; lane++)
        memcpy(groups[lane] + 4 * x * channels, values[lane], 4 * (size_t)channels);
}

INLINE void sweep_rows(const rf_across *shared, const uint8_t *const *strip, uint8_t *const *ring, sweep_shape shape) {
    /* Copies, which no store can alias. */
    const rf_across job = *shared;
    const sweep_plan plan = *(const sweep_plan *)job.plan;
    const uint8_t *const rows[SWEPT_ROWS] = {strip[0], strip[1], strip[2], strip[3]};
    uint8_t *const groups[LANES] = {ring[0], ring[1]};
    const row_pairing pairing = pairing_for(job.axis->shift);
    const ptrdiff_t pair_bytes = 2 * (shape.pairs ? shape.channels : job.source.step);
    const uintptr_t ahead = (uintptr_t)strip[SWEPT_ROWS];
    sweep_masks masks = plan.masks;
    sweep_sums sums[SWEPT_VECTORS] = {0};
    const sweep_weights *weights = plan.weights;
    int skipped = 0;
    for (ptrdiff_t x = 0; x <= job.count; x++) {
        if (__builtin_expect(plan.segments[x].skipped != skipped, 0)) {
            const vec more = V(set1_epi8)((char)(plan.segments[x].skipped - skipped));
            masks = (sweep_masks){V(add_epi8)(masks.first, more), V(add_epi8)(masks.second, more)};
            skipped = plan.segments[x].skipped;
        }
        const ptrdiff_t from = plan.segments[x].from;
        prefetch_lines(ahead + (uintptr_t)from * SWEPT_ROWS, 1);
        sweep_load(sums, rows, from, &masks, weights++, shape, true);
        RF_UNROLLED_FOR (int k = 2 - shape.odd; k < shape.pairs; k += 2) {
            prefetch_lines(ahead + (uintptr_t)(from + k * pair_bytes) * SWEPT_ROWS, 1);
            sweep_load(sums, rows, from + k * pair_bytes, &masks, weights++, shape, false);
        }
        const ptrdiff_t end = from + plan.pairs * pair_bytes;
        for (ptrdiff_t at = from + (2 - shape.odd) * pair_bytes; !shape.pairs && at < end; at += 2 * pair_bytes) {
            prefetch_lines(ahead + (uintptr_t)at * SWEPT_ROWS, 1);
            sweep_load(sums, rows, at, &masks, weights++, shape, false);
        }
        vec ended[SWEPT_VECTORS];
        RF_UNROLLED_FOR (int i = 0; i < SWEPT_VECTORS; i++) ended[i] = end_window(sums + i, shape);
        if (x) store_pixel(&job, groups, x - 1, pair_rows(ended[0], ended[1], &pairing), shape.channels);
    }
}

static TARGET void across_sweep(const rf_across *job, const uint8_t *const *rows, int count, uint8_t *const *groups) {
    const bool odd = ((const sweep_plan *)job->plan)->pairs & 1;
    for (int r = 0; r < count; r += SWEPT_ROWS) {
#define SWEEP(channels, odd) sweep_rows(job, rows + r, groups + r / 2, (sweep_shape){channels, odd})
        if (job->source.channels == 3)
            odd ? SWEEP(3, true) : SWEEP(3, false);
        else
            odd ? SWEEP(4, true) : SWEEP(4, false);
#undef SWEEP
    }
}

/* Short segments of dense pixels gain from being unrolled. */
#define EACH_UNROLLED(DO) DO(4) DO(5) DO(6) DO(7) DO(8) DO(9) DO(10) DO(11) DO(12)

INLINE void sweep_unrolled(const rf_across *job, const uint8_t *const *rows, int count, uint8_t *const *groups,
                           int pairs) {
    for (int r = 0; r < count; r += SWEPT_ROWS) {
        if (job->source.channels == 3)
            sweep_rows(job, rows + r, groups + r / 2, (sweep_shape){3, pairs & 1, pairs});
        else
            sweep_rows(job, rows + r, groups + r / 2, (sweep_shape){4, pairs & 1, pairs});
    }
}

static TARGET void across_dense_sweep(const rf_across *job, const uint8_t *const *rows, int count,
                                      uint8_t *const *groups) {
#define UNROLLED(pairs) \
    case pairs: sweep_unrolled(job, rows, count, groups, pairs); break;
    switch (((const sweep_plan *)job->plan)->pairs) {
        EACH_UNROLLED(UNROLLED)
        default: across_sweep(job, rows, count, groups);
    }
}

bool rf_plan_sweep(rf_across *job, rf_arena *arena) {
    const int pairs = sweep_pairs(job);
    if (!pairs) return false;
    job->run = job->source.step == job->source.channels ? across_dense_sweep : across_sweep;
    job->ran = RF_RAN_DIRECT;
    plan_sweep(job, arena, pairs);
    return true;
}
#endif
