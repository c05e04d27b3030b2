/* Turns a request into a job, and walks the target in tiles, so that the source's rows stay in cache. */
#include <math.h>

#include "../simd/warp/kernels.h"
#include "fetch.h"

enum { TILE_ROWS = 32 };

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

static bool has_small_terms(const double *row, double width, double height) {
    return fabs(row[0]) * (width + RF_RUN) + fabs(row[1]) * height + fabs(row[2]) < RF_MOST_ESTIMATED;
}

static void plan_centres(rf_warp_job *job, int64_t height) {
    job->locator = RF_LOCATE_CENTRES;
    if (job->matrix[6] == 0 && job->matrix[7] == 0) job->perspective = false;
    job->estimates = RF_MAX(job->source.width, job->source.height) < RF_MOST_ESTIMATED;
    if (job->perspective) return;
    job->on_columns = lands_on_centres(job->matrix);
    job->on_rows = lands_on_centres(job->matrix + 3);
    if (job->on_columns && job->on_rows && !job->alpha) job->taps = 1;
    job->estimates &= has_small_terms(job->matrix, (double)job->target.width, (double)height) &&
                      has_small_terms(job->matrix + 3, (double)job->target.width, (double)height);
}

static rf_warp_job plan(const rf_warp_request *request, uintptr_t source, uintptr_t target) {
    const rf_rect band = {request->top, 0, request->rows, (int)request->target.width};
    rf_warp_job job = {
        .source = rf_view_at(&request->source, source, rf_all_of(&request->source)),
        .target = rf_view_at(&request->target, target, band),
        .top = request->top,
        .taps = request->taps,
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
        plan_centres(&job, request->target.height);
    job.slides = job.matrix[0] == 1 && job.matrix[3] == 0 && (request->rule == RF_WARP_STEPS || job.on_columns);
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

static void step_along(rf_warp_run *run, point *at, const double *m, bool first_of_tile) {
    if (is_upright(m) && !first_of_tile) { /* the columns are those of the row above */
        const int32_t y = index_at(at->v);
        for (int i = 0; i < RF_RUN; i++) run->y[i] = y;
        return;
    }
    for (int i = 0; i < run->count; i++) {
        run->x[i] = index_at(at->u);
        run->y[i] = index_at(at->v);
        *at = (point){at->u + m[0], at->v + m[3]};
    }
}

rf_status rf_warp(const rf_warp_request *request, uintptr_t source, uintptr_t target, rf_isa isa,
                  rf_workspace *workspace) {
    rf_arena arena = rf_arena_of(workspace);
    rf_warp_run *run = rf_take(&arena, sizeof *run);
    if (!run) return rf_ask_for_scratch(workspace, &arena);
    memset(run, 0, sizeof *run);

    const rf_warp_kernels *kernels = rf_warp_kernels_for(isa);
    rf_warp_job job = plan(request, source, target);
    run->access = rf_plan_access(&job);

    const double *m = job.matrix;
    const bool given = job.locator == RF_LOCATE_GIVEN;
    point start = {m[2] + m[1] * 0.5 + m[0] * 0.5, m[5] + m[4] * 0.5 + m[3] * 0.5}, points[TILE_ROWS];
    for (int64_t y = 0; given && y < job.top; y++) step_down(&start, m);

    const int width = (int)job.target.width, height = (int)job.target.height;
    for (int top = 0; top < height; top += TILE_ROWS) {
        const int rows = RF_MIN(TILE_ROWS, height - top);
        for (int i = 0; given && i < rows; i++) points[i] = step_down(&start, m);
        for (run->left = 0; run->left < width; run->left += RF_RUN) {
            run->count = RF_MIN(RF_RUN, width - run->left);
            for (int i = 0; i < rows; i++) {
                run->row = top + i;
                if (given) step_along(run, &points[i], m, i == 0);
                kernels->warp(&job, run);
            }
        }
    }
    workspace->ran = kernels->isa;
    return RF_DONE;
}
