/* torchvision's blur. Bands of reflected rows go to the kernel as floats, with a bound on its separable estimate. */
#include "job.h"

enum { BAND_ROWS = 48 };

/* Drops pairs of outer taps while they weigh next to nothing, and adds their weight to `dropped`. */
static rf_taps taps_that_matter(const float *weights, int count, double *dropped) {
    const double negligible = 0x1p-22;
    double weight = 0;
    int first = 0;
    for (; first < count / 2; first++) {
        const double pair = (double)weights[first] + weights[count - 1 - first];
        if (weight + pair > negligible) break;
        weight += pair;
    }
    *dropped += weight;
    return (rf_taps){weights + first, first, count - 2 * first};
}

/* Bounds the distance from the estimate to the float sum, by way of the exact one. No term is negative, so a rounding
 * errs by at most `unit` times the whole sum. One of the float sum's additions also errs by no more than its term, or
 * than `unit` times the most that the terms so far can be; that is the better bound for the light taps. */
static void plan_estimate(rf_convolution *c, const float *across, const float *down) {
    const double unit = 0x1p-24, usual_level = 100;
    double dropped = 0, weight_so_far = 0, slack = 0;
    c->across = taps_that_matter(across, c->width, &dropped);
    c->down = taps_that_matter(down, c->height, &dropped);
    /* The estimate's two chains on each axis and their sum; the 2-D weight; the product. */
    double roundings = c->across.count / 2 + c->down.count / 2 + 4 + 2;
    for (const float *weight = c->weights; weight < c->weights + (ptrdiff_t)c->width * c->height; weight++) {
        weight_so_far += *weight;
        const double error = 255 * RF_MIN(*weight, unit * weight_so_far);
        if (error < usual_level * unit)
            slack += error;
        else
            roundings++;
    }
    /* This covers errors of errors, sums of weights above 1, underflow, and the kernel's own test. */
    const double growth = 1.01 * exp(2 * unit * (c->width + 1.0) * (c->height + 1.0));
    c->slack = (float)RF_MIN((slack + 255 * dropped) * growth + 4 * unit, 1);
    c->slack_per_level = (float)RF_MIN(roundings * unit * growth, 1);
}

static void load_row(const rf_adjust_job *job, const rf_convolution *c, float *to, const uint8_t *from) {
    const int margin = c->width / 2;
    float *first = to + margin, *last = first + job->width - 1;
    job->kernels->to_floats(first, from, (size_t)job->width);
    for (int x = 1; x <= margin; x++) {
        first[-x] = first[x];
        last[x] = last[-x];
    }
}

/* Row i of `band` is row  top - margin + i  of the image. The rows that a band shares with the one before come from
 * that, as the image no longer has them. */
static void convolve_plane(const rf_adjust_job *job, const rf_convolution *c, uint8_t *plane, float *band,
                           uint8_t *results) {
    const int margin = c->height / 2, last = job->height - 1;
    const size_t width = (size_t)job->width, row_bytes = (size_t)c->pitch * sizeof *band;
    for (int top = 0; top <= last; top += BAND_ROWS) {
        const int rows = RF_MIN(job->height - top, BAND_ROWS), shared = top ? 2 * margin : 0;
        if (shared) memmove(band, band + BAND_ROWS * c->pitch, shared * row_bytes);
        for (int i = shared, y = top - margin + i; i < rows + 2 * margin; i++, y++) {
            if (y > last)
                memcpy(band + i * c->pitch, band + (i - 2 * (y - last)) * c->pitch, row_bytes);
            else
                load_row(job, c, band + i * c->pitch, plane + (y < 0 ? -y : y) * width);
        }
        job->kernels->convolve(results, band, rows, c);
        for (int i = 0; i < rows; i++) memcpy(plane + (top + i) * width, results + i * c->pitch, width);
    }
}

void rf_convolve(rf_adjust_job *job, const rf_operation *operation, rf_arena *arena) {
    rf_convolution c = {.width = (int)operation->a, .height = (int)operation->b, .columns = job->width};
    c.fused = operation->flags & RF_FUSED;
    c.pitch = RF_ROUND_UP(job->width, RF_BUNCH) + RF_ROUND_UP(c.width - 1, RF_BUNCH);
    const size_t pitch = (size_t)c.pitch, rows = RF_MIN((size_t)job->height, BAND_ROWS),
                 band_rows = rows + c.height - 1;
    const size_t tap_bytes = ((size_t)c.width + c.height) * sizeof(float);
    float *across = rf_take(arena, tap_bytes), *weights = rf_take(arena, (size_t)c.width * c.height * sizeof(float));
    float *band = rf_take(arena, band_rows * pitch * sizeof(float));
    uint8_t *results = rf_take(arena, rows * pitch);
    c.line = rf_take(arena, pitch * sizeof(float));
    if (rf_arena_full(arena)) return;

    memcpy(across, operation->table, tap_bytes);
    const float *down = across + c.width;
    c.weights = weights;
    for (int y = 0; y < c.height; y++)
        for (int x = 0; x < c.width; x++) *weights++ = down[y] * across[x];
    plan_estimate(&c, across, down);

    /* The kernel reads past each row's end, where stale bits could be slow to multiply, or look like doubts. */
    const size_t used = (size_t)job->width + c.width - 1;
    for (size_t i = 0; i < band_rows; i++) memset(band + i * pitch + used, 0, (pitch - used) * sizeof(float));
    for (int channel = 0; channel < job->channels; channel++)
        convolve_plane(job, &c, job->planes + channel * job->area, band, results);
    job->ran |= RF_RAN_CONVOLVE;
}
