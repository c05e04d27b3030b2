/* The specification of every kernel, and the fallback. Its groups are plain rows. */
#include "kernels.h"

static inline uint32_t half_of(const rf_window *window) {
    return 1u << (window->shift - 1);
}

/* Sums are unsigned because a partial sum may wrap; the whole fits an int32. */
static inline uint8_t finish(uint32_t sum, const rf_window *window) {
    int32_t value = (int32_t)sum >> window->shift;
    return (uint8_t)RF_CLAMP(value, 0, 255);
}

static void across(const rf_across *job, const uint8_t *const *rows, int count, uint8_t *const *groups) {
    const int channels = job->source.channels, step = job->source.step;
    for (int row = 0; row < count; row++) {
        for (int x = 0; x < job->count; x++) {
            rf_window window = rf_window_of(job->axis, job->first + x, 0);
            const uint8_t *pixels = rows[row] + (ptrdiff_t)(rf_start(job->axis, job->first + x) - job->origin) * step;
            for (int c = 0; c < channels; c++) {
                uint32_t sum = half_of(&window);
                for (int t = 0; t < window.taps; t++)
                    sum += (uint32_t)rf_weight(&window, t) * pixels[job->source.offset[c] + t * step];
                groups[row][job->plane_values ? c * job->plane_values + x : x * channels + c] = finish(sum, &window);
            }
        }
    }
}

static void down_first(uint8_t *to, const uint8_t *const *rows, ptrdiff_t at, size_t n, const rf_window *window) {
    enum { RUN = 256 };
    uint32_t sums[RUN];
    for (size_t x = 0; x < n; x += RUN) {
        size_t run = RF_MIN(n - x, RUN);
        for (size_t i = 0; i < run; i++) sums[i] = half_of(window);
        for (int t = 0; t < window->taps; t++) {
            const uint8_t *from = rows[t] + at + x;
            uint32_t weight = (uint32_t)rf_weight(window, t);
            for (size_t i = 0; i < run; i++) sums[i] += weight * from[i];
        }
        for (size_t i = 0; i < run; i++) to[x + i] = finish(sums[i], window);
    }
}

static void down(const rf_down *job, const rf_down_row *rows, int count) {
    for (const rf_down_row *row = rows; row < rows + count; row++) {
        const rf_window window = rf_row_window(job->axis, row, job->axis->high);
        for (int p = 0; p < job->planes; p++)
            down_first(row->to + p * job->plane_pitch, row->groups, (ptrdiff_t)(p * job->plane_values), job->values,
                       &window);
        for (size_t x = job->spread ? job->values / 3 : 0; x-- > 0;) {
            uint8_t pixel[4] = {row->to[3 * x], row->to[3 * x + 1], row->to[3 * x + 2], 0};
            memcpy(row->to + 4 * x, pixel, sizeof pixel);
        }
    }
}

static void shuffle(const rf_shuffle *steps, uint8_t *const *to, const uint8_t *const *from, int rows) {
    for (int row = 0; row < rows; row++) rf_shuffle_exactly(steps, 0, to[row], from[row]);
}

static void split(uint8_t *const *planes, const uint8_t *from, size_t pixels, int step) {
    for (int c = 0; c < step; c++) {
        uint8_t *plane = planes[c];
        for (size_t x = 0; plane && x < pixels; x++) plane[x] = from[x * step + c];
    }
}

static void join(uint8_t *to, uint8_t *const *planes, size_t pixels, int step) {
    for (int c = 0; c < step; c++) {
        const uint8_t *plane = planes[c];
        for (size_t x = 0; x < pixels; x++) to[x * step + c] = plane ? plane[x] : 255;
    }
}

/* Word by word where it can, as a memcpy of any size is a call. */
static void mirror_row(uint8_t *to, const uint8_t *from, size_t pixels, size_t pixel_bytes) {
    for (size_t k = 0; k < pixel_bytes; k += pixel_bytes - k < 4 ? 1 : 4) {
        const uint8_t *last = from + (pixels - 1) * pixel_bytes + k;
        if (pixel_bytes - k < 4)
            for (size_t x = 0; x < pixels; x++) to[x * pixel_bytes + k] = *(last - x * pixel_bytes);
        else
            for (size_t x = 0; x < pixels; x++) memcpy(to + x * pixel_bytes + k, last - x * pixel_bytes, 4);
    }
}

static void mirror(uint8_t *to, const uint8_t *from, const rf_mirroring *job) {
    for (int y = 0; y < job->rows; y++)
        mirror_row(to + y * job->to_pitch, from + y * job->from_pitch, job->pixels, job->pixel_bytes);
}

/* Alpha itself is treated as opaque, which leaves it as it is. */
static inline unsigned alpha_of(const uint8_t *alpha, size_t i, int channels) {
    size_t at = i | (size_t)(channels - 1);
    return channels > 1 && at == i ? 255 : alpha[at];
}

static void premultiply(uint8_t *to, const uint8_t *from, const uint8_t *alpha, size_t n, int channels) {
    for (size_t i = 0; i < n; i++) to[i] = (uint8_t)((from[i] * alpha_of(alpha, i, channels) + 127) / 255);
}

static void unpremultiply(uint8_t *to, const uint8_t *from, const uint8_t *alpha, size_t n, int channels) {
    for (size_t i = 0; i < n; i++) {
        unsigned a = alpha_of(alpha, i, channels);
        to[i] = a ? (uint8_t)RF_MIN(255 * from[i] / a, 255) : from[i];
    }
}

static void convert(uint8_t *to, const uint8_t *from, size_t n, const rf_lanes *lanes) {
    for (size_t i = 0; i < n; i++) {
        uint32_t bits = lanes->table[lanes->table_at[i % RF_LANE_PERIOD] + from[i]];
        uint16_t half = (uint16_t)bits;
        if (lanes->type == RF_FLOAT32)
            memcpy(to + i * sizeof bits, &bits, sizeof bits);
        else
            memcpy(to + i * sizeof half, &half, sizeof half);
    }
}

const rf_kernels rf_kernels_scalar = {
    .isa = RF_SCALAR,
    .strip_rows = 4,
    .group_rows = 1,
    .value_bytes = 1,
    .across = across,
    .down = down,
    .down_first = down_first,
    .shuffle = shuffle,
    .split = split,
    .join = join,
    .mirror = mirror,
    .premultiply = premultiply,
    .unpremultiply = unpremultiply,
    .convert = convert,
};
