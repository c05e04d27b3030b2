/* Smoothing, and sharpness: a blend with the smooth image. Both leave the outermost rows and columns as they are. */
#include "job.h"

enum { BAND_BYTES = 8192 };

/* A band of dense rows is one long line to the kernels. What they make of its first and last columns is replaced. */
void rf_sharpen(rf_adjust_job *job, const rf_operation *operation, rf_arena *arena) {
    if (job->height < 3 || job->width < 3) return;
    const size_t width = (size_t)job->width, band_rows = RF_MIN(RF_DIVIDE_UP(BAND_BYTES, width), job->height - 2u);
    const size_t band_bytes = RF_ROUND_UP(band_rows * width, RF_BUNCH), margin = RF_ROUND_UP(width + 1, RF_BUNCH);
    uint8_t *copy = rf_take(arena, band_bytes + 2 * margin), *results = rf_take(arena, band_bytes);
    if (rf_arena_full(arena)) return;
    uint8_t *band = copy + margin;

    /* torch blends from the pixel towards the smooth image, and Pillow the other way. */
    const bool blends = operation->kind == RF_SHARPNESS, torch = operation->flags & RF_TORCH;
    const rf_blend blend = rf_blend_from_base(job, torch ? 1 - operation->a : operation->a, operation->flags);
    job->ran |= RF_RAN_SMOOTH | (blends && blend.form == RF_FROM_BASE_IN_SHORTS ? RF_RAN_SHORTS : 0);

    for (int c = 0; c < job->channels; c++) {
        uint8_t *plane = job->planes + c * job->area;
        memcpy(band - width, plane, width);
        for (size_t at = width, real; at < job->area - width; at += real) {
            real = RF_MIN(band_rows * width, job->area - width - at);
            const size_t n = RF_ROUND_UP(real, RF_BUNCH);
            memcpy(band, plane + at, real + width);
            job->kernels->smooth(results, band, job->width, n);
            if (blends) job->kernels->blend(results, torch ? results : band, torch ? band : results, n, &blend);
            for (size_t row = 0; row < real; row += width) {
                results[row] = band[row];
                results[row + width - 1] = band[row + width - 1];
            }
            memcpy(plane + at, results, real);
            memcpy(band - width, band + real - width, width);
        }
    }
}
