/* The horizontal pass where any byte can move to any other place of a vector (AVX-512 VBMI).
 * It needs no transposition.
 *
 * A "step" makes a few neighbouring pixels. One load and one permute bring four taps of a value
 * into each int32, and weights come as signed bytes, in two or three limbs:
 *   permuted   u8   | R0 R1 R2 R3 | G0 G1 G2 G3 | B0 B1 B2 B3 | R2 R3 R4 R5 | ...
 *   a limb     i8   | a0 a1 a2 a3 | a0 a1 a2 a3 | a0 a1 a2 a3 | b0 b1 b2 b3 | ...
 * The next taps are the same permute of a later load. Where windows lie so far apart that few fit
 * one load, a value is `split` over 2 or 4 int32 instead, and these are added at the end. */

#ifdef RF_EMULATE_AVX512
#define VBMI
#else
#define VBMI __attribute__((target("avx2,fma,f16c,avx512f,avx512dq,avx512bw,avx512vl,avx512vnni,avx512vbmi")))
#endif
#define VBMI_INLINE static inline __attribute__((always_inline)) VBMI

enum {
    SHORT_STRIP = 8,
    TABLE_BUDGET = 16 << 10,
    ROWS_AT_ONCE = 4,
    MOST_HELD_RUNS = 3,
    LARGEST_TWO_LIMBS = 127 * 256 + 127
};

typedef struct {
    int32_t from, to; /* byte offsets of the first load and the first store */
    int32_t x;
    uint16_t pixels, mask; /* of the values in one store */
} permute_step;

typedef struct {
    int split, limbs;
    int runs;                      /* of 4 * split taps, in every window */
    bool held;                     /* they are few, and stay in registers */
    bool one_load;                 /* serves all runs of a step */
    int most_pixels;               /* in a step */
    int steps, chunk;              /* all rows of a strip pass through one chunk of steps before the next */
    int whole_stores, whole_loads; /* how many of the first steps need no mask for these */
    permute_step *step;
    vec *tables; /* for each step its permute, then the limbs for each run, the highest first */
} permute_plan;

static inline int channels_in_a_load(const rf_across *job) {
    return job->source.step == 1 ? 1 : job->source.channels;
}

/* How far apart one channel's values are in a group. */
static inline int value_spacing(const rf_across *job) {
    return job->plane_values ? 1 : job->source.channels;
}

/* How far the last window of a step may begin after the first. */
static inline int reach_of(const rf_across *job, const permute_plan *plan) {
    return VEC_BYTES / job->source.step - (plan->one_load ? job->axis->taps : 4 * plan->split);
}

/* An estimate in cycles, for one pixel of four rows: arithmetic or loads, whichever is slower. */
static float cost_of(const rf_across *job, const permute_plan *plan, float scale) {
    const int loads = plan->one_load ? 1 : plan->runs, tables = plan->runs * plan->limbs;
    const int finish = plan->held ? 2 * plan->limbs + 2 * job->axis->clips : 4 * plan->limbs + plan->split;
    const int cycles = RF_MAX(2 * (plan->runs + tables) + finish, 8 * loads + tables + 4) + 2;
    return (float)cycles / RF_MIN((float)plan->most_pixels, (float)(int)((float)reach_of(job, plan) / scale) + 1);
}

static permute_plan cheapest_plan(const rf_across *job) {
    const rf_axis *axis = job->axis;
    const int limbs = axis->largest > LARGEST_TWO_LIMBS || axis->high ? 3 : 2;
    const int pixels = VEC_INTS / RF_MAX(channels_in_a_load(job), value_spacing(job));
    const float scale = (float)(rf_start(axis, job->first + job->count - 1) - job->origin + 1) / (float)job->count;
    permute_plan best = {0};
    float least = 0;
    static const permute_plan ways[] = {
        {.split = 1},
        {.split = 2},
        {.split = 4},
        {.split = 1, .held = true},
        {.split = 1, .held = true, .one_load = true},
    };
    for (size_t way = 0; way < sizeof ways / sizeof *ways; way++) {
        permute_plan plan = ways[way];
        plan.limbs = limbs;
        plan.runs = RF_DIVIDE_UP(axis->taps, 4 * plan.split);
        plan.most_pixels = pixels / plan.split;
        /* With held runs the rounding half enters with the highest limb, which may be too coarse for it. */
        if (plan.held && (plan.runs > MOST_HELD_RUNS || axis->shift <= 8 * (limbs - 1))) continue;
        if (plan.one_load && plan.runs == 1) continue;
        const float cost = cost_of(job, &plan, scale);
        if (!way || cost < least) best = plan, least = cost;
    }
    return best;
}

/* Counts the steps and, given room for them, lists them. */
static int cut_into_steps(const rf_across *job, permute_plan *plan, permute_step *steps) {
    const int reach = reach_of(job, plan), spacing = value_spacing(job), stride = job->source.step;
    const ptrdiff_t last_whole =
        job->readable - VEC_BYTES - (ptrdiff_t)(plan->one_load ? 0 : plan->runs - 1) * 4 * plan->split * stride;
    const unsigned pattern = stride > 1 || spacing == 1 ? 0xffff
                             : spacing == 2             ? 0x5555
                             : spacing == 3             ? 0x9249
                                                        : 0x1111;
    const bool keeps_layout = channels_in_a_load(job) == spacing;
    int count = 0;
    for (int x = 0, pixels; x < job->count; x += pixels, count++) {
        const int start = rf_start(job->axis, job->first + x), from = (start - job->origin) * stride;
        pixels = RF_MIN(plan->most_pixels, job->count - x);
        while (rf_start(job->axis, job->first + x + pixels - 1) - start > reach) pixels--;
        if (!steps) continue;
        const uint16_t mask = (uint16_t)(pattern & ((1u << pixels * spacing) - 1));
        steps[count] = (permute_step){from, 4 * x * spacing, x, (uint16_t)pixels, mask};
        plan->whole_loads += from <= last_whole;
        plan->whole_stores +=
            from <= last_whole && keeps_layout && x * spacing + VEC_INTS <= RF_ROUND_UP(job->count * spacing, 16);
    }
    return count;
}

/* Limbs for the lanes, from the int16 weights of a step's pixels. */
VBMI_INLINE void store_limbs(vec *to, const int16_t *low, const int16_t *high, vec low_bytes, int limbs) {
    const vec front = v_load(low), back = v_load(low + 32), carry = _mm512_set1_epi16(128);
    to[limbs - 1] = _mm512_permutex2var_epi8(front, low_bytes, back);
    to[limbs - 2] = _mm512_permutex2var_epi8(
        _mm512_add_epi16(front, carry), _mm512_add_epi8(low_bytes, _mm512_set1_epi8(1)), _mm512_add_epi16(back, carry));
    if (limbs == 2) return;
    vec top[2];
    RF_UNROLLED_FOR (int i = 0; i < 2; i++) {
        const vec upper = high ? v_load(high + 32 * i) : _mm512_setzero_si512();
        const __mmask32 wrapped = _mm512_cmpgt_epi16_mask(i ? back : front, _mm512_set1_epi16(LARGEST_TWO_LIMBS));
        top[i] = _mm512_mask_add_epi16(upper, wrapped, upper, _mm512_set1_epi16(1));
    }
    to[0] = _mm512_permutex2var_epi8(top[0], low_bytes, top[1]);
}

/* Lists `run` weights of every output, from tap `first`. */
VBMI_INLINE void list_weights(int16_t *to, const rf_across *job, const int16_t *weights, int first, int run) {
    const ptrdiff_t stride = job->axis->stride;
    const int taps = RF_MIN(job->axis->taps - first, run);
    weights += job->first * stride + first;
    for (int x = 0, count = job->count; x < count; x++, to += run, weights += stride) {
        const __m256i some = _mm256_maskz_loadu_epi16((__mmask16)((1u << taps) - 1), weights);
        if (run == 4)
            _mm_storel_epi64((void *)to, _mm256_castsi256_si128(some));
        else
            _mm256_storeu_si256((void *)to, some);
    }
}

static VBMI void fill_tables(const rf_across *job, const permute_plan *plan, int16_t *lows, int16_t *highs) {
    const int channels = channels_in_a_load(job), spacing = value_spacing(job), stride = job->source.step;
    const int run = 4 * plan->split, table_size = 1 + plan->runs * plan->limbs;
    int32_t pixel[VEC_INTS] = {0}, offset[VEC_INTS] = {0}, weight[VEC_INTS] = {0};
    for (int x = 0; x < plan->most_pixels; x++) {
        for (int c = 0; c < spacing || c < channels; c++) {
            const int value = job->plane_values ? c * plan->most_pixels + x : x * spacing + c;
            for (int part = 0, lane = value * plan->split; part < plan->split; part++, lane++) {
                pixel[lane] = x;
                offset[lane] = (stride > 1 ? (int)job->source.offset[c] : 0) + 4 * part * stride;
                weight[lane] = (x * run + 4 * part) * 2 * 0x01010101 + 0x06040200;
            }
        }
    }
    const vec pixel_of_lane = v_load(pixel), low_bytes = v_load(weight);
    const vec taps = _mm512_add_epi32(_mm512_mullo_epi32(v_load(offset), _mm512_set1_epi32(0x01010101)),
                                      _mm512_set1_epi32(stride * 0x03020100));
    for (int i = 0; i < plan->steps; i++) {
        const permute_step *step = plan->step + i;
        vec after_first = pixel_of_lane;
        if (job->axis->start) {
            const int32_t *start = job->axis->start + job->first + step->x;
            vec starts = _mm512_maskz_loadu_epi32((__mmask16)((1u << step->pixels) - 1), start);
            after_first = _mm512_sub_epi32(_mm512_permutexvar_epi32(pixel_of_lane, starts), _mm512_set1_epi32(*start));
        }
        plan->tables[(size_t)i * table_size] =
            _mm512_add_epi32(_mm512_mullo_epi32(after_first, _mm512_set1_epi32(stride * 0x01010101)), taps);
    }
    for (int k = 0; k < plan->runs; k++) {
        list_weights(lows, job, job->axis->low, k * run, run);
        if (highs) list_weights(highs, job, job->axis->high, k * run, run);
        for (int i = 0; i < plan->steps; i++) {
            const size_t at = (size_t)plan->step[i].x * run;
            store_limbs(plan->tables + (size_t)i * table_size + 1 + k * plan->limbs, lows + at,
                        highs ? highs + at : NULL, low_bytes, plan->limbs);
        }
    }
}

static VBMI void plan_permutes(rf_across *job, rf_arena *arena) {
    permute_plan plan = cheapest_plan(job);
    plan.steps = cut_into_steps(job, &plan, NULL);
    /* A short strip keeps the ring in the first-level cache; a tall one reads large tables less often. */
    plan.chunk = RF_MAX(TABLE_BUDGET / (int)sizeof(vec) / (1 + plan.runs * plan.limbs), 1);
    if (plan.held) job->strip_rows = SHORT_STRIP;
    if (plan.steps < 3 * plan.chunk / 2) plan.chunk = plan.steps;
    permute_plan *kept = job->plan = rf_take(arena, sizeof plan);
    plan.step = rf_take(arena, (size_t)plan.steps * sizeof *plan.step);
    plan.tables = rf_take(arena, (size_t)plan.steps * (1 + plan.runs * plan.limbs) * sizeof(vec));
    const size_t list_bytes = (size_t)job->count * 4 * plan.split * sizeof(int16_t) + 2 * sizeof(vec);
    int16_t *lows = rf_take(arena, list_bytes), *highs = job->axis->high ? rf_take(arena, list_bytes) : NULL;
    if (rf_arena_full(arena)) return;
    cut_into_steps(job, &plan, plan.step);
    fill_tables(job, &plan, lows, highs);
    *kept = plan;
}

VBMI_INLINE vec add_four_products(vec sum, vec pixels, vec weights) {
#if defined(__clang__) || defined(RF_EMULATE_AVX512)
    return _mm512_dpbusd_epi32(sum, pixels, weights);
#else /* as in v_multiply_add */
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(pixels), "v"(weights));
    return sum;
#endif
}

/* What stays the same for a whole strip. */
typedef struct {
    vec half, shift, fields, pairs[2], next_run;
    ptrdiff_t advance, readable;
    size_t runs;
} permute_constants;

VBMI_INLINE vec load_bytes(const uint8_t *row, ptrdiff_t at, ptrdiff_t readable, bool whole) {
    return v_settled(whole ? v_load(row + at) : v_load_part(row + at, (size_t)RF_MAX(readable - at, 0)));
}

/* With few runs their pixels stay in registers, and one sum takes all limbs in turn. */
VBMI_INLINE void sum_short(vec *sums, const uint8_t *const *rows, ptrdiff_t at, const vec *table,
                           const permute_constants *c, int runs, int limbs, bool one_load, bool whole) {
    vec pixels[ROWS_AT_ONCE][MOST_HELD_RUNS], permutes[MOST_HELD_RUNS] = {table[0]};
    RF_UNROLLED_FOR (int k = 1; k < runs; k++) permutes[k] = _mm512_add_epi8(permutes[k - 1], c->next_run);
    vec bytes[ROWS_AT_ONCE];
    RF_UNROLLED_FOR (int k = 0; k < runs; k++, at += c->advance) {
        UNINDEXED(at);
        RF_UNROLLED_FOR (int r = 0; r < ROWS_AT_ONCE; r++) {
            if (!k || !one_load) bytes[r] = load_bytes(rows[r], at, c->readable, whole);
            pixels[r][k] = _mm512_permutexvar_epi8(permutes[one_load ? k : 0], bytes[r]);
        }
    }
    RF_UNROLLED_FOR (int limb = 0; limb < limbs; limb++) {
        RF_UNROLLED_FOR (int r = 0; r < ROWS_AT_ONCE; r++) sums[r] = limb ? _mm512_slli_epi32(sums[r], 8) : c->half;
        RF_UNROLLED_FOR (int k = 0; k < runs; k++)
            RF_UNROLLED_FOR (int r = 0; r < ROWS_AT_ONCE; r++)
                sums[r] = add_four_products(sums[r], pixels[r][k], table[1 + k * limbs + limb]);
    }
}

VBMI_INLINE void sum_long(vec *sums, const uint8_t *const *rows, ptrdiff_t at, const vec *table,
                          const permute_constants *c, int limbs, bool whole) {
    const vec permute = *table++, *const end = table + c->runs * (size_t)limbs;
    vec parts[ROWS_AT_ONCE][3];
    RF_UNROLLED_FOR (int r = 0; r < ROWS_AT_ONCE; r++)
        RF_UNROLLED_FOR (int limb = 0; limb < limbs; limb++)
            parts[r][limb] = limb < limbs - 1 ? _mm512_setzero_si512() : c->half;
    do {
        UNINDEXED(at);
        RF_UNROLLED_FOR (int r = 0; r < ROWS_AT_ONCE; r++) {
            const vec pixels = _mm512_permutexvar_epi8(permute, load_bytes(rows[r], at, c->readable, whole));
            RF_UNROLLED_FOR (int limb = 0; limb < limbs; limb++)
                parts[r][limb] = add_four_products(parts[r][limb], pixels, table[limb]);
        }
        at += c->advance, table += limbs;
    } while (table < end);
    RF_UNROLLED_FOR (int r = 0; r < ROWS_AT_ONCE; r++) {
        sums[r] = v_settled(parts[r][0]);
        RF_UNROLLED_FOR (int limb = 1; limb < limbs; limb++)
            sums[r] = _mm512_add_epi32(_mm512_slli_epi32(sums[r], 8), v_settled(parts[r][limb]));
    }
}

/* Adds neighbouring int32: a's sums land in the even places, and b's in the odd ones. */
VBMI_INLINE vec add_neighbours(vec a, vec b) {
    const vec kept = _mm512_mask_blend_epi32(0xaaaa, a, b);
    return _mm512_add_epi32(kept, _mm512_mask_shuffle_epi32(_mm512_srli_epi64(a, 32), 0xaaaa, b, _MM_PERM_CDAB));
}

/* Four rows' sums to two vectors of row pairs. */
VBMI_INLINE void pair_rows(vec *pairs, vec *sums, const permute_constants *c, int split, bool clips) {
    if (!clips) { /* each result is eight bits of its sum */
        RF_UNROLLED_FOR (int i = 0; i < 2; i++) {
            const vec upper = _mm512_maskz_multishift_epi64_epi8(0x1111111111111111, c->fields, sums[2 * i]);
            pairs[i] = _mm512_mask_multishift_epi64_epi8(upper, 0x4444444444444444, c->fields, sums[2 * i + 1]);
        }
        return;
    }
    if (split > 1) sums[0] = add_neighbours(sums[0], sums[1]), sums[1] = add_neighbours(sums[2], sums[3]);
    if (split > 2)
        sums[0] = _mm512_add_epi32(_mm512_unpacklo_epi64(sums[0], sums[1]), _mm512_unpackhi_epi64(sums[0], sums[1]));
    RF_UNROLLED_FOR (int i = 0; i < ROWS_AT_ONCE / split; i++) sums[i] = _mm512_srav_epi32(sums[i], c->shift);
    const vec front = _mm512_packs_epi32(sums[0], sums[split < 4]);
    const vec bytes = _mm512_packus_epi16(front, split > 1 ? front : _mm512_packs_epi32(sums[2], sums[3]));
    RF_UNROLLED_FOR (int i = 0; i < 2; i++)
        pairs[i] = _mm512_maskz_permutexvar_epi8(0x5555555555555555, c->pairs[i], bytes);
}

/* For each split: where packing leaves each value's first row. Its other rows follow at even distances. */
VBMI_INLINE vec pair_permute(int split, int pair) {
    static const int32_t first_row[3][VEC_INTS] = {
        {0, 1, 2, 3, 16, 17, 18, 19, 32, 33, 34, 35, 48, 49, 50, 51},
        {0, 2, 16, 18, 32, 34, 48, 50},
        {0, 16, 32, 48},
    };
    const int next_row = split == 1 ? 4 : 1, next_pair = 8 / split;
    const vec first = _mm512_add_epi32(v_load(first_row[split / 2]), _mm512_set1_epi32(pair * next_pair));
    return _mm512_add_epi32(first, _mm512_slli_epi32(_mm512_add_epi32(first, _mm512_set1_epi32(next_row)), 16));
}

/* What is known at compile time. */
typedef struct {
    int runs; /* that are held; 0 for any number */
    int limbs, split;
    bool one_load, clips;
} permute_shape;

/* Four rows of one plane. */
typedef struct {
    const uint8_t *rows[ROWS_AT_ONCE];
    uint8_t *to[2];
    uintptr_t ahead; /* from each row to its like in the next strip */
} four_rows;

typedef enum { WHOLE_VECTORS, MASKED_STORES, MASKED_LOADS_TOO } step_care;

VBMI_INLINE void run_steps(const rf_across *job, const four_rows *four, const permute_constants *c, int first, int end,
                           permute_shape shape, step_care care) {
    const permute_plan *plan = job->plan;
    const size_t table_size = 1 + (shape.runs ? (size_t)shape.runs : c->runs) * (size_t)shape.limbs;
    const int stores = job->plane_values ? channels_in_a_load(job) : 1, most_pixels = plan->most_pixels;
    const ptrdiff_t next_plane = 4 * ((ptrdiff_t)job->plane_values - most_pixels);
    const vec *table = plan->tables + (size_t)first * table_size;
    for (const permute_step *step = plan->step + first, *stop = plan->step + end; step < stop;
         step++, table += table_size) {
        vec sums[ROWS_AT_ONCE], pairs[2];
        const ptrdiff_t from = step->from;
        ptrdiff_t to = step->to;
        RF_UNROLLED_FOR (int r = 0; r < ROWS_AT_ONCE; r++)
            __builtin_prefetch((const void *)((uintptr_t)four->rows[r] + ((uintptr_t)from + four->ahead)), 0, 2);
        if (shape.runs)
            sum_short(sums, four->rows, from, table, c, shape.runs, shape.limbs, shape.one_load,
                      care != MASKED_LOADS_TOO);
        else
            sum_long(sums, four->rows, from, table, c, shape.limbs, care != MASKED_LOADS_TOO);
        pair_rows(pairs, sums, c, shape.split, shape.clips);
        if (care == WHOLE_VECTORS) { /* the next step overwrites the excess */
            RF_UNROLLED_FOR (int i = 0; i < 2; i++) v_store(four->to[i] + to, pairs[i]);
            continue;
        }
        unsigned mask = step->mask;
        for (int left = stores; left; left--, to += next_plane, mask <<= most_pixels)
            RF_UNROLLED_FOR (int i = 0; i < 2; i++)
                _mm512_mask_storeu_epi32(four->to[i] + to, (__mmask16)mask, pairs[i]);
    }
}

VBMI_INLINE void run_strip(const rf_across *job, const uint8_t *const *rows, int count, uint8_t *const *groups,
                           permute_shape shape) {
    const permute_plan *plan = job->plan;
    const int shift = job->axis->shift;
    const permute_constants c = {
        .half = _mm512_set1_epi32(1 << (shift - 1 - shape.split / 2 - (shape.runs ? 8 * (shape.limbs - 1) : 0))),
        .shift = _mm512_set1_epi32(shift),
        .fields = _mm512_set1_epi64(0x2020202000000000 + 0x0101010101010101 * shift),
        .pairs = {pair_permute(shape.split, 0), pair_permute(shape.split, 1)},
        .next_run = _mm512_set1_epi8((char)(4 * job->source.step)),
        .advance = 4 * shape.split * job->source.step,
        .readable = job->readable,
        .runs = (size_t)plan->runs,
    };
    const uintptr_t ahead = (uintptr_t)rows[job->strip_rows] - (uintptr_t)rows[0];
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
#define BOTH_LIMBS(DO, runs, split, one_load, clips) \
    DO(runs, 2, split, one_load, clips) DO(runs, 3, split, one_load, clips)
#define HELD(DO, runs, one_load) BOTH_LIMBS(DO, runs, 1, one_load, 0) BOTH_LIMBS(DO, runs, 1, one_load, 1)
#define EACH_SHAPE(DO) \
    HELD(DO, 1, 0) HELD(DO, 2, 0) HELD(DO, 3, 0) HELD(DO, 2, 1) HELD(DO, 3, 1) \
    BOTH_LIMBS(DO, 0, 1, 0, 1) BOTH_LIMBS(DO, 0, 2, 0, 1) BOTH_LIMBS(DO, 0, 4, 0, 1)
#define NAME(runs, limbs, split, one_load, clips) strip_##runs##limbs##split##one_load##clips
#define KEY(runs, limbs, split, one_load, clips) \
    ((runs) | ((limbs) & 1) << 2 | (one_load) << 3 | (clips) << 4 | (split) / 2 << 5)
#define DEFINE(runs, limbs, split, one_load, clips) \
    static VBMI __attribute__((noinline)) void NAME(runs, limbs, split, one_load, clips)( \
        const rf_across *job, const uint8_t *const *rows, int count, uint8_t *const *groups) { \
        run_strip(job, rows, count, groups, (permute_shape){runs, limbs, split, one_load, clips}); \
    }
#define CASE(runs, limbs, split, one_load, clips) \
    case KEY(runs, limbs, split, one_load, clips): \
        NAME(runs, limbs, split, one_load, clips)(job, rows, count, groups); \
        break;

EACH_SHAPE(DEFINE)

static VBMI void across_permutes(const rf_across *job, const uint8_t *const *rows, int count, uint8_t *const *groups) {
    const permute_plan *plan = job->plan;
    const bool clips = !plan->held || job->axis->clips;
    switch (KEY(plan->held ? plan->runs : 0, plan->limbs, plan->split, plan->one_load, clips)) { EACH_SHAPE(CASE) }
}
// clang-format on
