/* The kernels of deep samples, of linear light and of OpenCV's filters. scalar.c defines their results; every other set
 * gives the same bytes, except that one NaN may stand for another. A row is dense values, `step` to a pixel.
 *
 *   family         source    between the passes   result    weights and sums
 *   UINT16, INT32, FLOAT32: all three are that sample       double
 *   LIGHT          float     float                float     float
 *   AREA           byte      float                byte      float
 *   CELLS          byte      int32                byte      int32, all 1
 *   LANCZOS4       byte      int32                byte      int32, of 11 bits
 *   LINEAR         byte      uint16               byte      two of 11 bits
 *   LINEAR_EXACT   byte      uint16               byte      two of 8 bits
 *   HALVES         byte      (one pass)           byte      none
 *
 * Sums run from zero through the taps in ascending order, and no product is fused with its addition. */
#ifndef RF_FAMILY_KERNELS_H
#define RF_FAMILY_KERNELS_H

#include "../resize/kernels.h"

enum {
    RF_CV_BITS = 11,
    RF_STRIP_ROWS = 16, /* at most */
    RF_ROW_SLACK = 32   /* bytes after its results that a horizontal pass may overwrite */
};

static inline bool rf_is_deep(rf_family family) {
    return family <= RF_FAMILY_FLOAT32;
}

static inline bool rf_has_two_taps(rf_family family) {
    return family == RF_FAMILY_LINEAR || family == RF_FAMILY_LINEAR_EXACT;
}

static inline bool rf_sums_floats(rf_family family) {
    return family == RF_FAMILY_LIGHT || family == RF_FAMILY_AREA;
}

static inline size_t rf_weight_bytes(rf_family family) {
    return rf_is_deep(family) ? 8 : 4;
}

/* A result has as many. */
static inline size_t rf_source_bytes(rf_family family) {
    return family == RF_FAMILY_UINT16 ? 2 : family <= RF_FAMILY_LIGHT ? 4 : 1;
}

static inline size_t rf_between_bytes(rf_family family) {
    return family == RF_FAMILY_UINT16 || rf_has_two_taps(family) ? 2 : 4;
}

/* Horizontally, OpenCV gives the only pixel of a window all the weight, though its two weights may not sum to that. */
static inline int32_t rf_pair_weight(const rf_axis *axis, int x, int tap) {
    const int32_t all = axis->family == RF_FAMILY_LINEAR ? 1 << RF_CV_BITS : 256;
    return axis->count[x] == 2 ? ((const int32_t *)axis->weights)[2 * (size_t)x + tap] : tap ? 0 : all;
}

typedef struct rf_row_job rf_row_job;

/* Filters a strip of rows, each from its byte `from_at` into its target's byte `to_at`. */
typedef void rf_across_rows(const rf_row_job *job, const uint8_t *const *rows, ptrdiff_t from_at, uint8_t *const *to,
                            ptrdiff_t to_at);

/* The horizontal pass over outputs [first, first + count) of an axis. */
struct rf_row_job {
    rf_family family;
    const rf_axis *axis;
    int first, count;
    int origin, step;   /* rows begin at source pixel `origin` */
    ptrdiff_t readable; /* bytes of each row: RF_BLOCK or more */
    /* The plan sets the rest. */
    int strip_rows;
    rf_across_rows *run;
    int batch; /* outputs in a chunk of a strip, or loads for a block of pairs */
    void *tables[2];
};

/* One output of the vertical pass. */
typedef struct {
    const uint8_t *const *rows;
    const void *weights;
    int count;
    int64_t cell_pixels;
} rf_taps;

/* Makes `n` values, from byte `at` of each row. `to` is none of the rows. */
typedef void rf_down_rows(uint8_t *to, const rf_taps *taps, ptrdiff_t at, size_t n);

/* Value i of a deep source becomes  (v * gain - mean) / scale  of lane i % RF_LANE_PERIOD, rounded to the lanes' type.
 */
typedef void rf_convert_samples(uint8_t *to, const uint8_t *from, size_t n, const rf_lanes *lanes,
                                const rf_view *source);

typedef struct {
    /* Takes what the job needs from the arena, and fills it unless the arena is full. */
    void (*plan_across)(rf_row_job *job, rf_arena *arena);
    rf_down_rows *down[RF_FAMILIES];
    size_t least_values; /* that `down` takes */
    /* Makes `n` values, a whole number of pixels. Each is the mean of two by two, with ties rounded up. */
    void (*halve)(uint8_t *to, const uint8_t *above, const uint8_t *below, size_t n, int step);
    rf_convert_samples *convert;
} rf_family_kernels;

/* The AVX-512 set has those of AVX2. */
const rf_family_kernels *rf_families_for(rf_isa isa);

extern const rf_family_kernels rf_families_scalar, rf_families_avx2, rf_families_neon;

/* Applies a macro to each family that has windows of any length, and to each that has two taps. */
#define RF_EACH_WINDOWED_FAMILY(X) X(UINT16) X(INT32) X(FLOAT32) X(LIGHT) X(AREA) X(CELLS) X(LANCZOS4)
#define RF_EACH_PAIRED_FAMILY(X) X(LINEAR) X(LINEAR_EXACT)

/* A value or a vector at any address, to read or to assign to. */
#define RF_AT(type, address) (((struct __attribute__((packed, may_alias)) { type value; } *)(address))->value)

#endif
