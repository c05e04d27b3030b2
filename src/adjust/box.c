/* Pillow's blurs: one pass of a box on each axis, or three for a Gaussian. The kernel runs down a bunch of columns. */
#include "job.h"

enum { GAUSSIAN_PASSES = 3 };

/* The box whose three passes have the variance sigma^2, in Pillow's order of roundings. */
static float radius_for_gaussian(float sigma) {
    const float variance = sigma * sigma / GAUSSIAN_PASSES;
    const float whole = (float)floor(((float)sqrt(12.0 * variance + 1) - 1.0) / 2);
    const float excess = (2 * whole + 1) * (whole * (whole + 1) - 3 * variance);
    return whole + excess / (6 * (variance - (whole + 1) * (whole + 1)));
}

/* With a radius of 0, a pass adds  (outer * bend - missing * value) / 2^24  to a value, rounded, where the bend is
 * left + right - 2 * value  and `missing` is what the weights lack of 2^24. The form in shorts drops the second term
 * and the last bit of `outer`, which is harmless unless some bend comes that near to a tie. */
static bool shorts_are_exact(const rf_box *box) {
    const uint32_t missing = (1 << 24) - box->inner - 2 * box->outer;
    int misses = 0;
    for (uint32_t bend = 1; bend <= 510; bend++) {
        const uint32_t error = 255 * missing + bend * (box->outer & 1);
        misses += (int32_t)((box->outer * bend + (1 << 23) + error) & 0xffffff) <= (int32_t)(2 * error);
    }
    return !misses;
}

static rf_box box_for(rf_operation_kind kind, double argument) {
    const bool gaussian = kind == RF_GAUSSIAN_BLUR;
    const float radius = gaussian ? radius_for_gaussian((float)argument) : (float)argument;
    rf_box box = {radius == 0 ? 0 : gaussian ? GAUSSIAN_PASSES : 1, (int)radius};
    box.inner = (uint32_t)((1 << 24) / (2 * radius + 1));
    box.outer = ((1 << 24) - (uint32_t)(2 * box.radius + 1) * box.inner) / 2;
    return box;
}

static void copy_rows(uint8_t *to, size_t to_pitch, const uint8_t *from, size_t from_pitch, size_t rows, size_t bytes) {
    for (size_t y = 0; y < rows; y++) memcpy(to + y * to_pitch, from + y * from_pitch, bytes);
}

typedef struct {
    uint8_t *columns, *rows; /* a bunch of each */
    void *work;
} scratch;

/* The planes are one tall image here. Rows that are too few or too short for a square are blurred in a copy. */
static void blur_across(const rf_adjust_job *job, const rf_box *box, const scratch *s) {
    const size_t width = (size_t)job->width, height = (size_t)job->height * job->channels;
    const ptrdiff_t pitch = RF_MAX(job->width, RF_BUNCH);
    for (size_t y = 0; y < height; y += RF_BUNCH) {
        const size_t count = RF_MIN(height - y, RF_BUNCH);
        const bool copies = count < RF_BUNCH || width < RF_BUNCH;
        uint8_t *image = job->planes + y * width, *rows = copies ? s->rows : image;
        if (copies) copy_rows(rows, (size_t)pitch, image, width, count, width);
        for (ptrdiff_t next = 0; next < pitch; next += RF_BUNCH) {
            const ptrdiff_t x = RF_MIN(next, pitch - RF_BUNCH);
            job->kernels->transpose(s->columns + x * RF_BUNCH, RF_BUNCH, rows + x, pitch);
        }
        job->kernels->box_blur(s->columns, RF_BUNCH, job->width, box, s->work);
        for (ptrdiff_t next = 0; next < pitch; next += RF_BUNCH) {
            const ptrdiff_t x = RF_MIN(next, pitch - RF_BUNCH);
            job->kernels->transpose(rows + x, pitch, s->columns + x * RF_BUNCH, RF_BUNCH);
        }
        if (copies) copy_rows(image, width, rows, (size_t)pitch, count, width);
    }
}

static void blur_down(const rf_adjust_job *job, const rf_box *box, const scratch *s) {
    const size_t width = (size_t)job->width, height = (size_t)job->height, rest = width % RF_BUNCH;
    for (int c = 0; c < job->channels; c++) {
        uint8_t *plane = job->planes + c * job->area, *last = plane + width - rest;
        for (uint8_t *columns = plane; columns < last; columns += RF_BUNCH)
            job->kernels->box_blur(columns, job->width, job->height, box, s->work);
        if (!rest) continue;
        copy_rows(s->columns, RF_BUNCH, last, width, height, rest);
        job->kernels->box_blur(s->columns, RF_BUNCH, job->height, box, s->work);
        copy_rows(last, width, s->columns, RF_BUNCH, height, rest);
    }
}

void rf_box_blur(rf_adjust_job *job, const rf_operation *operation, rf_arena *arena) {
    rf_box across = box_for(operation->kind, operation->a), down = box_for(operation->kind, operation->b);
    const size_t pitch = RF_MAX((size_t)job->width, RF_BUNCH);
    scratch s;
    s.columns = rf_take(arena, RF_MAX(pitch, (size_t)job->height) * RF_BUNCH);
    s.rows = rf_take(arena, pitch * RF_BUNCH);
    s.work = rf_take(arena, RF_MAX(rf_box_work_bytes(&across, job->width), rf_box_work_bytes(&down, job->height)));
    if (rf_arena_full(arena)) return;

    for (int axis = 0; axis < 2; axis++) {
        rf_box *box = axis ? &down : &across;
        if (!box->passes) continue;
        box->in_shorts =
            rf_likes_shorts(job) && box->passes == GAUSSIAN_PASSES && !box->radius && shorts_are_exact(box);
        job->ran |= RF_RAN_BLUR | (box->in_shorts ? RF_RAN_SHORTS : 0);
        (axis ? blur_down : blur_across)(job, box, &s);
    }
}
