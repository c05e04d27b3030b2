/* Turns a request into a job, and walks the target in tiles, so that the source's rows stay in cache. */
#include <math.h>

#include "../simd/warp/kernels.h"
#include "fetch.h"

enum {
    TILE_ROWS = 64,
    MOST_JOINED = 1 << 19, /* pixels, with the gaps between rows */
};

static bool fits_fixed_point(const double *m, double width, double height, bool fused) {
    for (int corner = 0; corner < 4; corner++)
        for (int axis = 0; axis < 6; axis += 3) {
            const double x = corner & 1 ? width : 0, down = (corner & 2 ? height : 0) * m[axis + 1];
            if (!(fabs((fused ? fma(x, m[axis], down) : x * m[axis] + down) + m[axis + 2]) < 32768)) return false;
        }
    return true;
}

static uint32_t to_fixed_point(double value) {
    return (uint32_t)(int64_t)floor(value * (1 << RF_FIXED_BITS) + 0.5);
}

static bool is_upright(const double *m) {
    return m[1] == 0 && m[3] == 0;
}

static void plan_steps(rf_warp_job *job, int64_t height) {
    const double *m = job->matrix;
    job->locator = RF_LOCATE_GIVEN;
    if (is_upright(m) || !fits_fixed_point(m, (double)job->target.width, (double)height, job->fused)) return;
    job->locator = RF_LOCATE_FIXED;
    for (int axis = 0; axis < 6; axis += 3) {
        job->fixed[axis] = to_fixed_point(m[axis]);
        job->fixed[axis + 1] = to_fixed_point(m[axis + 1]);
        job->fixed[axis + 2] = to_fixed_point(m[axis + 2] + m[axis] * 0.5 + m[axis + 1] * 0.5);
    }
}

static void plan_grid(rf_warp_job *job, int64_t height) {
    job->locator = RF_LOCATE_GRID;
    for (int i = 0; i < 8; i++) {
        const float half = i < 3 ? 0.5f * (float)job->source.width : i < 6 ? 0.5f * (float)job->source.height : 1;
        job->grid[i] = (float)job->matrix[i] / half;
    }
    job->grid_x = job->perspective ? 0.5f : 0.5f * (float)(1 - job->target.width);
    job->grid_y = job->perspective ? 0.5f : 0.5f * (float)(1 - height);
}

static bool is_small_whole_number(double value) {
    return fabs(value) < 1 << 24 && value == floor(value);
}

/* Whether  a X + b Y + c  is a whole number and a half at every pixel's centre, with no rounding. */
static bool lands_on_centres(const double *row) {
    return is_small_whole_number(row[0]) && is_small_whole_number(row[1]) && is_small_whole_number(2 * row[2]) &&
           is_small_whole_number((row[0] + row[1] - 1) / 2 + row[2]);
}

static bool is_dyadic(const double *row) {
    return is_small_whole_number(32 * row[0]) && is_small_whole_number(32 * row[1]) &&
           is_small_whole_number(64 * row[2]);
}

/* Whether the coordinates of a tile can be estimated. An estimate is off by a few roundings of the largest terms of its
 * sums, over the divisor. */
static bool has_small_terms(const rf_warp_job *job, int left, int top) {
    const double *m = job->matrix, x = left + RF_BLOCK_WIDTH, y = (double)(job->top + top + TILE_ROWS);
    const double g = job->perspective ? m[6] : 0, j = job->perspective ? m[7] : 0;
    const double middle = g * (x - RF_BLOCK_WIDTH / 2) + j * (y - TILE_ROWS / 2) + 1;
    const double least_divisor = fabs(middle) - fabs(g) * (RF_BLOCK_WIDTH / 2) - fabs(j) * (TILE_ROWS / 2);
    double terms = (double)RF_MAX(job->source.width, job->source.height) * (fabs(g) * x + fabs(j) * y + 1);
    for (int axis = 0; axis < 6; axis += 3) terms += fabs(m[axis]) * x + fabs(m[axis + 1]) * y + fabs(m[axis + 2]);
    return terms < RF_MOST_ESTIMATED * least_divisor;
}

static void plan_centres(rf_warp_job *job) {
    job->locator = RF_LOCATE_CENTRES;
    if (job->matrix[6] == 0 && job->matrix[7] == 0) job->perspective = false;
    if (job->perspective) return;
    const bool on_columns = lands_on_centres(job->matrix), on_rows = lands_on_centres(job->matrix + 3);
    if (on_columns && on_rows && !job->alpha) job->taps = job->across = 1;
    if (on_rows)
        job->down = 1;
    else if (on_columns)
        job->across = 1;
    job->dyadic_x = is_dyadic(job->matrix), job->dyadic_y = is_dyadic(job->matrix + 3);
}

static rf_warp_job plan(const rf_warp_request *request, uintptr_t source, uintptr_t target) {
    const rf_rect band = {request->top, 0, request->rows, (int)request->target.width};
    rf_warp_job job = {
        .source = rf_view_at(&request->source, source, rf_all_of(&request->source)),
        .target = rf_view_at(&request->target, target, band),
        .top = request->top,
        .taps = request->taps,
        .across = request->taps,
        .down = request->taps,
        .perspective = request->flags & RF_WARP_PERSPECTIVE,
        .fused = request->flags & RF_WARP_FUSED,
        .alpha = (request->flags & RF_WARP_ALPHA) && request->taps > 1,
        .fade = request->flags & RF_WARP_FADE,
        .cross_fade = request->flags & RF_WARP_CROSS_FADE,
        .fill = request->fill,
        .backdrop = request->backdrop,
    };
    memcpy(job.matrix, request->matrix, sizeof job.matrix);
    if (request->rule == RF_WARP_STEPS)
        plan_steps(&job, request->target.height);
    else if (request->rule == RF_WARP_GRID)
        plan_grid(&job, request->target.height);
    else
        plan_centres(&job);
    job.slides = job.matrix[0] == 1 && job.matrix[3] == 0 && (request->rule == RF_WARP_STEPS || job.dyadic_x) &&
                 job.source.pixel_stride == job.target.pixel_stride;
    return job;
}

/* The running sums of RF_LOCATE_GIVEN. Each rounding depends on the one before, so no lanes can share them. */
typedef struct {
    double u, v;
} point;

static int32_t index_at(double coordinate) {
    return coordinate >= 0 && coordinate < INT32_MAX ? (int32_t)coordinate : -1;
}

static point step_down(point *start, const double *m) {
    const point here = *start;
    *start = (point){here.u + m[1], here.v + m[4]};
    return here;
}

/* `points` has one for each row of the block. Where `again`, the block lies under the last one. */
static void step_along(rf_warp_block *block, point *points, const double *m, bool again) {
    for (int row = 0; row < block->height; row++) {
        int32_t *x = block->x + row * RF_BLOCK_WIDTH, *y = block->y + row * RF_BLOCK_WIDTH;
        point *at = points + row;
        if (is_upright(m) && (row || again)) { /* the columns are those of the row above */
            if (!again) memcpy(x, block->x, RF_BLOCK_WIDTH * sizeof *x);
            for (int i = 0, source_row = index_at(at->v); i < RF_BLOCK_WIDTH; i++) y[i] = source_row;
            continue;
        }
        for (int i = 0; i < block->width; i++) {
            x[i] = index_at(at->u);
            y[i] = index_at(at->v);
            *at = (point){at->u + m[0], at->v + m[3]};
        }
    }
}

/* Where the matrix takes a pixel of the target, give or take a shift that is the same for all. */
static point image_of(const rf_warp_job *job, int column, int row) {
    const double *m = job->matrix, x = column, y = (double)(job->top + row);
    const double scale = job->perspective ? 1 / (m[6] * x + m[7] * y + 1) : 1;
    return (point){(m[0] * x + m[1] * y + m[2]) * scale, (m[3] * x + m[4] * y + m[5]) * scale};
}

/* From the taps of the block at (left, top) to those of one further right and down. It serves only to prefetch. */
static ptrdiff_t bytes_ahead(const rf_warp_job *job, int left, int top, int right, int down) {
    const point here = image_of(job, left, top), there = image_of(job, left + right, top + down);
    const double columns = there.u - here.u, rows = there.v - here.v;
    if (!(job->access.near && fabs(columns) < (double)job->source.width && fabs(rows) < (double)job->source.height))
        return 0;
    return (ptrdiff_t)columns * job->source.pixel_stride + ((ptrdiff_t)rows + job->down / 2) * job->source.row_stride;
}

/* Planes take a load each for every tap. Interleaving a small source first is faster, unless most of it is skipped. */
static bool is_worth_joining(const rf_warp_job *job) {
    const rf_view *source = &job->source;
    return job->taps > 1 && source->pixel_stride == 1 && source->channels > 1 && source->channels <= RF_MOST_CHANNELS &&
           source->height * (source->width + RF_LINE / 2) <= MOST_JOINED &&
           source->height * source->width <= 4 * job->target.height * job->target.width;
}

static void join_planes(rf_view *source, rf_arena *arena, rf_isa isa) {
    const int step = source->channels == 2 ? 2 : 4;
    /* An odd number of cache lines, so that a column spreads over the whole cache. */
    const int64_t pitch = (RF_DIVIDE_UP(source->width * step, RF_LINE) | 1) * RF_LINE;
    uint8_t *joined = rf_take(arena, (size_t)(source->height * pitch));
    if (!joined) return;
    for (int64_t y = 0; y < source->height; y++) {
        uint8_t *planes[RF_MOST_CHANNELS] = {0};
        for (int c = 0; c < source->channels; c++) planes[c] = rf_row(source, y) + c * source->channel_stride;
        rf_kernels_for(isa)->join(joined + y * pitch, planes, (size_t)source->width, step);
    }
    *source = (rf_view){.origin = (int64_t)(uintptr_t)joined,
                        .height = source->height,
                        .width = source->width,
                        .channels = source->channels,
                        .item = 1,
                        .row_stride = pitch,
                        .pixel_stride = step,
                        .channel_stride = 1,
                        .padded = source->channels == 3};
}

rf_status rf_warp(const rf_warp_request *request, uintptr_t source, uintptr_t target, rf_isa isa,
                  rf_workspace *workspace) {
    const rf_warp_kernels *kernels = rf_warp_kernels_for(isa);
    rf_warp_job job = plan(request, source, target);
    rf_arena arena = rf_arena_of(workspace);
    rf_warp_block *block = rf_take(&arena, sizeof *block);
    if (is_worth_joining(&job)) join_planes(&job.source, &arena, isa);
    if (rf_arena_full(&arena)) return rf_ask_for_scratch(workspace, &arena);
    memset(block, 0, sizeof *block);
    rf_plan_access(&job);

    const double *m = job.matrix;
    const bool given = job.locator == RF_LOCATE_GIVEN;
    point start = {m[2] + m[1] * 0.5 + m[0] * 0.5, m[5] + m[4] * 0.5 + m[3] * 0.5}, points[TILE_ROWS];
    for (int64_t y = 0; given && y < job.top; y++) step_down(&start, m);

    const int width = (int)job.target.width, height = (int)job.target.height;
    for (int top = 0; top < height; top += TILE_ROWS) {
        const int rows = RF_MIN(TILE_ROWS, height - top);
        for (int i = 0; given && i < rows; i++) points[i] = step_down(&start, m);
        for (block->left = 0; block->left < width; block->left += RF_BLOCK_WIDTH) {
            block->width = RF_MIN(RF_BLOCK_WIDTH, width - block->left);
            block->estimates = has_small_terms(&job, block->left, top);
            const ptrdiff_t below = bytes_ahead(&job, block->left, top, 0, RF_BLOCK_ROWS);
            const ptrdiff_t beside = bytes_ahead(&job, block->left, top, RF_BLOCK_WIDTH, RF_BLOCK_ROWS - rows);
            for (int i = 0; i < rows; i += RF_BLOCK_ROWS) {
                block->top = top + i;
                block->height = RF_MIN(RF_BLOCK_ROWS, rows - i);
                block->ahead = i + RF_BLOCK_ROWS < rows ? below : beside;
                if (given) step_along(block, points + i, m, i > 0);
                kernels->warp(&job, block);
            }
        }
    }
    workspace->ran = kernels->isa;
    return RF_DONE;
}
