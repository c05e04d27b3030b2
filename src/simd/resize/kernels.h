/* The kernels of a resize. scalar.c defines their results; every other set gives the same bytes. */
#ifndef RF_KERNELS_H
#define RF_KERNELS_H

#include "../../resize/axis.h"

enum {
    RF_MOST_CHANNELS = 4, /* in one run through the kernels */
    RF_MOST_STRIP_ROWS = 16,
    RF_BLOCK = 16, /* bytes in the narrowest vector */
    RF_GROUP_OVERREAD = 384,
    RF_SHUFFLE_ROWS = 4, /* that share one walk through a shuffle */
    RF_LANE_PERIOD = 48  /* a multiple of every channel count and of every vector's floats */
};

/* Covers `length`, which is `run` or more, with runs from `x` on. The last one overlaps the one before. */
#define RF_EACH_RUN(x, length, run) \
    for (size_t next_ = 0, x; x = RF_MIN(next_, (length) - (run)), next_ < (length); next_ += (run))

/* Channel c of pixel x lies offset[c] + x * step bytes from a row's pointer. A step of 1 means
 * planes. Otherwise the step is at most 4, and the offsets are below it. */
typedef struct {
    int channels, step;
    ptrdiff_t offset[RF_MOST_CHANNELS];
} rf_layout;

static inline int rf_planes(const rf_layout *layout) {
    return layout->step == 1 ? layout->channels : 1;
}

static inline ptrdiff_t rf_plane_offset(const rf_layout *layout, int plane) {
    return layout->step == 1 ? layout->offset[plane] : 0;
}

/* The vertical pass, over the groups that the horizontal one has written. */
typedef struct {
    const rf_axis *axis;
    int planes;
    ptrdiff_t plane_pitch;       /* in the target */
    size_t values, plane_values; /* in each plane; RF_GROUP_OVERREAD bytes past them may be read */
    bool spread;                 /* a zero byte follows every third result */
} rf_down;

/* One output. Its window begins with `lead` zero weights, for rows of its first group. */
typedef struct {
    uint8_t *to;
    const uint8_t *const *groups;
    const int16_t *low;
    int taps, lead;
} rf_down_row;

static inline bool rf_same_rows(const rf_down_row *a, const rf_down_row *b) {
    return a->groups == b->groups && a->lead == b->lead && a->taps == b->taps;
}

typedef void rf_down_kernel(const rf_down *job, const rf_down_row *rows, int count);

static inline rf_window rf_row_window(const rf_axis *axis, const rf_down_row *row, bool wide) {
    return (rf_window){row->low, wide ? row->low + (axis->high - axis->low) : NULL, row->taps, axis->shift};
}

static inline size_t rf_plane_bytes(const rf_down *job) {
    return job->spread ? job->values / 3 * 4 : job->values;
}

typedef struct rf_across rf_across;

/* Filters the first `count` rows. `rows` holds `strip_rows` readable rows, then the first of the
 * next strip, which is worth a prefetch; `groups` holds enough for a whole strip. */
typedef void rf_strip_kernel(const rf_across *job, const uint8_t *const *rows, int count, uint8_t *const *groups);

/* The horizontal pass over outputs [first, first + count) of an axis.
 *
 * It writes "groups": each holds `group_rows` rows of results, at `value_bytes` for each value of
 * the row, in a format that only the same set's `down` reads. Value (x, c) has the index
 * x * channels + c or, from a source of several planes, c * plane_values + x. Each plane (or the
 * whole row) has room for a multiple of 16 values. */
struct rf_across {
    const rf_axis *axis;
    int first, count;
    rf_layout source;
    int origin;         /* the source pixel that row pointers point at */
    ptrdiff_t readable; /* bytes of each row (of each plane) that may be read: RF_BLOCK or more */
    int plane_values;
    int64_t image_bytes; /* of the image that the rows lie in; 0 if they lie in scratch */
    ptrdiff_t row_pitch; /* the usual distance between its rows, which only a prefetch may trust */
    const rf_down *then;
    /* These begin as the set's. Its plan may name others, and fewer rows. */
    int strip_rows, group_rows;
    rf_strip_kernel *run;
    rf_down_kernel *down;
    int ran; /* their RF_RAN bits */
    void *plan;
};

/* Deals the next strip out to the pieces of this one, in address order. Its rows need not touch: they may be a crop's.
 */
typedef struct {
    int64_t row, column, advance, bytes, pitch;
} rf_fetches;

static inline rf_fetches rf_fetches_for(const rf_across *job, int pieces) {
    const int64_t bytes = job->readable + RF_LINE / 2, in_a_row = RF_MAX(pieces / job->strip_rows, 1);
    return (rf_fetches){0, 0, RF_DIVIDE_UP(bytes, in_a_row), bytes, job->row_pitch};
}

/* From the next strip's first row. */
static inline int32_t rf_next_fetch(rf_fetches *fetches) {
    if (fetches->column >= fetches->bytes) fetches->column = 0, fetches->row += fetches->pitch;
    fetches->column += fetches->advance;
    return (int32_t)(fetches->row + fetches->column - fetches->advance);
}

/* Whether each channel of the result is made on its own. */
static inline bool rf_by_planes(const rf_across *job) {
    return job->plane_values || job->source.channels == 1;
}

/* Copies  to[k] = from[mask[k]]  for k < length. */
typedef struct {
    uint8_t mask[RF_BLOCK];
    ptrdiff_t from;
    int32_t to, length;
} rf_shuffle_step;

/* The first `whole` steps may read and write a whole block; later ones only their own bytes. */
typedef struct {
    const rf_shuffle_step *steps;
    int count, whole;
} rf_shuffle;

/* Value i of a row uses lane i % RF_LANE_PERIOD, and becomes table[table_at + v]. With
 * `use_formula`, that is also  y = fma(v, gain, v * gain_rest) - mean,  fma(y, scale, y * scale_rest),
 * rounded to `type`. */
typedef struct {
    float gain[RF_LANE_PERIOD], gain_rest[RF_LANE_PERIOD], mean[RF_LANE_PERIOD];
    float scale[RF_LANE_PERIOD], scale_rest[RF_LANE_PERIOD];
    int32_t table_at[RF_LANE_PERIOD];
    const uint32_t *table;
    int channels; /* after which the lanes repeat */
    rf_float_type type;
    bool use_formula;
} rf_lanes;

typedef struct {
    size_t pixels, pixel_bytes;
    int rows;
    ptrdiff_t to_pitch, from_pitch;
} rf_mirroring;

/* Rows of pixels with three channels, to planes of floats. Every channel's lanes `use_formula`. */
typedef struct {
    rf_layout layout;
    size_t pixels; /* RF_BLOCK or more */
    int rows;
    ptrdiff_t to_pitch, from_pitch, plane_pitch;
    bool mirror;
    const rf_lanes *lanes;
} rf_converting;

/* `n` bytes of pixels with 2 or 4 channels (then `alpha` is `from`), or of one plane (channels = 1).
 * `to` may be `from`. */
typedef void rf_alpha_kernel(uint8_t *to, const uint8_t *from, const uint8_t *alpha, size_t n, int channels);

/* No kernel needs alignment of an image, or touches a byte of one outside the range that it is given. */
typedef struct {
    rf_isa isa;
    int strip_rows, group_rows, value_bytes;

    /* Takes what `across` needs from the arena, and fills it unless the arena is full. May be NULL. */
    void (*plan_across)(rf_across *job, rf_arena *arena);

    rf_strip_kernel *across;
    rf_down_kernel *down;

    /* Filters bytes [at, at + n) of plain rows. `rows` has one readable row more than the window. */
    void (*down_first)(uint8_t *to, const uint8_t *const *rows, ptrdiff_t at, size_t n, const rf_window *window);

    /* Up to RF_SHUFFLE_ROWS rows. */
    void (*shuffle)(const rf_shuffle *shuffle, uint8_t *const *to, const uint8_t *const *from, int rows);

    /* Between pixels of 2 to 4 bytes and as many planes. A fourth plane may be NULL: it is dropped, or all 255. */
    void (*split)(uint8_t *const *planes, const uint8_t *from, size_t pixels, int step);
    void (*join)(uint8_t *to, uint8_t *const *planes, size_t pixels, int step);
    void (*mirror)(uint8_t *to, const uint8_t *from, const rf_mirroring *job);

    rf_alpha_kernel *premultiply, *unpremultiply;
    void (*convert)(uint8_t *to, const uint8_t *from, size_t n, const rf_lanes *lanes);

    /* Splits, mirrors and converts at once. May be NULL. */
    void (*convert_pixels)(uint8_t *to, const uint8_t *from, const rf_converting *job);
} rf_kernels;

/* NULL for a set that this build lacks. */
const rf_kernels *rf_kernels_for(rf_isa isa);

extern const rf_kernels rf_kernels_scalar, rf_kernels_avx2, rf_kernels_avx512, rf_kernels_neon;

static inline void rf_shuffle_exactly(const rf_shuffle *shuffle, int first, uint8_t *to, const uint8_t *from) {
    for (const rf_shuffle_step *step = shuffle->steps + first; step < shuffle->steps + shuffle->count; step++)
        for (int k = 0; k < step->length; k++) to[step->to + k] = from[step->from + step->mask[k]];
}

#endif
