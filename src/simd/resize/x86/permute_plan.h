/* Cuts a row into the steps of permutes.h, and lays out their permutes and weights. */
#include "byte_limbs.h"

#ifdef RF_EMULATE_AVX512
#define VBMI
#else
#define VBMI __attribute__((target("avx2,fma,f16c,avx512f,avx512dq,avx512bw,avx512vl,avx512vnni,avx512vbmi")))
#endif
#define VBMI_INLINE static inline __attribute__((always_inline)) VBMI

enum {
    PERMUTED_STRIP = 8, /* short, which keeps the ring in the first-level cache */
    ROWS_AT_ONCE = 4,
    MOST_RUNS = 3,
    FAR = 44, /* bytes between windows */
    TABLE_BUDGET = 16 << 10
};

typedef struct {
    int32_t from, to; /* byte offsets of the first load and the first store */
    int32_t x;
    uint16_t pixels, mask; /* of the values in one store */
} permute_step;

typedef struct {
    int runs, limbs;
    bool one_load;                 /* serves all runs of a step */
    bool ends_in_pair;             /* the last run has two taps at most, and its two highest limbs are one int16 */
    int most_pixels;               /* in a step */
    int steps, chunk;              /* all rows of a strip pass through one chunk of steps before the next */
    int whole_stores, whole_loads; /* how many of the first steps need no mask for these */
    permute_step *step;
    vec *tables; /* for each step its permute, then the limbs for each run, the highest first */
} permute_plan;

/* A lone pair of taps is multiplied as int16, which holds any weight without a high limb. */
static inline int permuted_limbs(const rf_axis *axis) {
    return axis->taps <= 2 && !axis->high ? 2 : byte_limbs_of(axis);
}

/* The rounding half enters a sum with the highest limb, which must be fine enough for it. */
static bool permutes_suit(const rf_across *job) {
    const rf_axis *axis = job->axis;
    if (axis->taps <= 4 && job->readable > (ptrdiff_t)job->count * FAR) return false; /* a step would make one pixel */
    return axis->taps <= 4 * MOST_RUNS && axis->shift > 8 * (permuted_limbs(axis) - 1) && rf_cpu_has_vbmi();
}

static inline int channels_in_a_load(const rf_across *job) {
    return job->source.step == 1 ? 1 : job->source.channels;
}

/* How far the last window of a step may begin after the first. */
static inline int reach_of(const rf_across *job, bool one_load) {
    return VEC_BYTES / job->source.step - (one_load ? job->axis->taps : 4);
}

/* Cycles for one pixel of four rows: of arithmetic or of loads, whichever is slower. */
static float cost_of(const rf_across *job, const permute_plan *plan, bool one_load) {
    const int tables = plan->runs * plan->limbs,
              span = rf_start(job->axis, job->first + job->count - 1) - job->origin + 1;
    const int arithmetic = 2 * (plan->runs + tables + plan->limbs + job->axis->clips);
    const int loads = 8 * (one_load ? 1 : plan->runs) + tables + 4;
    const int pixels = RF_MIN(reach_of(job, one_load) * job->count / span + 1, plan->most_pixels);
    return (float)(RF_MAX(arithmetic, loads) + 2) / (float)pixels;
}

static void cut_into_steps(const rf_across *job, permute_plan *plan) {
    const int reach = reach_of(job, plan->one_load), channels = channels_in_a_load(job), stride = job->source.step;
    const ptrdiff_t last_whole = job->readable - VEC_BYTES - (plan->one_load ? 0 : (plan->runs - 1) * 4 * stride);
    const int last_store = RF_ROUND_UP(job->count * channels, 16) - VEC_INTS;
    for (int x = 0, pixels; x < job->count; x += pixels) {
        const int start = rf_start(job->axis, job->first + x), from = (start - job->origin) * stride;
        pixels = RF_MIN(plan->most_pixels, job->count - x);
        while (rf_start(job->axis, job->first + x + pixels - 1) - start > reach) pixels--;
        const uint16_t mask = (uint16_t)((1u << pixels * channels) - 1);
        plan->step[plan->steps++] = (permute_step){from, 4 * x * channels, x, (uint16_t)pixels, mask};
        plan->whole_loads += from <= last_whole;
        plan->whole_stores += from <= last_whole && x * channels <= last_store;
    }
}

/* Lists one run of every output's weights. */
VBMI_INLINE void list_run(int16_t *to, const rf_across *job, const int16_t *weights, int run) {
    const ptrdiff_t stride = job->axis->stride;
    const __mmask16 taps = (__mmask16)((1u << RF_MIN(job->axis->taps - 4 * run, 4)) - 1);
    weights += job->first * stride + 4 * run;
    for (int x = 0, count = job->count; x < count; x++, to += 4, weights += stride)
        _mm_storel_epi64((void *)to, _mm256_castsi256_si128(_mm256_maskz_loadu_epi16(taps, weights)));
}

VBMI_INLINE vec two_highest_limbs(const vec *limbs, int count) {
    if (count == 2) return limbs[2];
    return _mm512_add_epi16(_mm512_slli_epi16(limbs[0], 8), _mm512_srai_epi16(_mm512_slli_epi16(limbs[1], 8), 8));
}

static VBMI void fill_tables(const rf_across *job, const permute_plan *plan, int16_t *lows, int16_t *highs) {
    const int channels = channels_in_a_load(job), stride = job->source.step;
    const size_t table_size = 1 + (size_t)(plan->runs * plan->limbs);
    int32_t pixel[VEC_INTS] = {0}, offset[VEC_INTS] = {0};
    for (int x = 0; x < plan->most_pixels; x++) {
        for (int c = 0; c < channels; c++) {
            const int lane = x * channels + c;
            pixel[lane] = x;
            offset[lane] = stride > 1 ? (int)job->source.offset[c] : 0;
        }
    }
    const vec pixel_of_lane = v_load(pixel), each_byte = _mm512_set1_epi32(0x01010101);
    const vec taps =
        _mm512_add_epi32(_mm512_mullo_epi32(v_load(offset), each_byte), _mm512_set1_epi32(stride * 0x03010200));
    for (int i = 0; i < plan->steps; i++) {
        vec after_first = pixel_of_lane;
        if (job->axis->start) {
            const int32_t *start = job->axis->start + job->first + plan->step[i].x;
            const vec starts = _mm512_maskz_loadu_epi32((__mmask16)((1u << plan->step[i].pixels) - 1), start);
            after_first = _mm512_sub_epi32(_mm512_permutexvar_epi32(pixel_of_lane, starts), _mm512_set1_epi32(*start));
        }
        plan->tables[i * table_size] =
            _mm512_add_epi32(_mm512_mullo_epi32(after_first, _mm512_set1_epi32(stride * 0x01010101)), taps);
    }

    const vec low_bytes = _mm512_add_epi32(_mm512_mullo_epi32(pixel_of_lane, _mm512_set1_epi32(0x08080808)),
                                           _mm512_set1_epi32(0x06020400));
    const vec two_words = _mm512_add_epi32(low_bytes, _mm512_set1_epi32(0x03020100 - 0x06020400));
    for (int run = 0; run < plan->runs; run++) {
        list_run(lows, job, job->axis->low, run);
        if (highs) list_run(highs, job, job->axis->high, run);
        for (int i = 0; i < plan->steps; i++) {
            vec limbs[2][3], *to = plan->tables + i * table_size + 1 + run * plan->limbs;
            RF_UNROLLED_FOR (int half = 0; half < 2; half++) {
                const size_t at = 4 * (size_t)plan->step[i].x + 32 * half;
                split_into_bytes(limbs[half], v_load(lows + at), highs ? v_load(highs + at) : _mm512_setzero_si512());
            }
            RF_UNROLLED_FOR (int limb = 0; limb < 3; limb++)
                if (limb || plan->limbs == 3)
                    *to++ = _mm512_permutex2var_epi8(limbs[0][limb], low_bytes, limbs[1][limb]);
            if (!plan->ends_in_pair || run < plan->runs - 1) continue;
            vec words[2];
            RF_UNROLLED_FOR (int half = 0; half < 2; half++) words[half] = two_highest_limbs(limbs[half], plan->limbs);
            to[1 - plan->limbs] = _mm512_permutex2var_epi8(words[0], two_words, words[1]);
        }
    }
}

static VBMI void plan_permutes(rf_across *job, rf_arena *arena) {
    permute_plan plan = {
        .runs = RF_DIVIDE_UP(job->axis->taps, 4),
        .limbs = permuted_limbs(job->axis),
        .most_pixels = VEC_INTS / channels_in_a_load(job),
    };
    plan.ends_in_pair = plan.runs < MOST_RUNS && job->axis->taps <= 4 * plan.runs - 2;
    plan.one_load = plan.runs == 1 || cost_of(job, &plan, true) <= cost_of(job, &plan, false);
    const size_t table_bytes = (1 + (size_t)(plan.runs * plan.limbs)) * sizeof(vec);
    const size_t list_bytes = (size_t)job->count * 4 * sizeof(int16_t) + 2 * sizeof(vec);
    permute_plan *kept = job->plan = rf_take(arena, sizeof plan);
    int16_t *lows = rf_take(arena, list_bytes), *highs = job->axis->high ? rf_take(arena, list_bytes) : NULL;
    plan.step = rf_take(arena, (size_t)job->count * sizeof *plan.step);
    if (rf_arena_full(arena)) return;
    cut_into_steps(job, &plan);
    plan.tables = rf_take(arena, plan.steps * table_bytes);
    if (rf_arena_full(arena)) return;
    fill_tables(job, &plan, lows, highs);
    plan.chunk = plan.steps * table_bytes < 3 * TABLE_BUDGET / 2 ? plan.steps : TABLE_BUDGET / (int)table_bytes;
    job->strip_rows = PERMUTED_STRIP;
    *kept = plan;
}
