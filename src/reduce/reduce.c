/* Walks the source one row of cells at a time, in tiles whose sums stay in the first cache. */
#include "../include/reduce.h"

#include "../simd/cpu.h"
#include "../simd/reduce/kernels.h"
#include "../simd/resize/kernels.h"

enum {
    TILE_BYTES = 4096,                      /* of a source row, unless one cell is wider */
    ROWS_IN_A_WORD = RF_MOST_WORD_TERMS / 2 /* as each row may bring a pair */
};

static const rf_reduce_kernels *const sets[RF_ISA_COUNT] = {
    [RF_SCALAR] = &rf_reduce_scalar,
#if RF_HAS_X86
    [RF_AVX2] = &rf_reduce_avx2,
    [RF_AVX512] = &rf_reduce_avx512,
#endif
#if RF_HAS_NEON
    [RF_NEON] = &rf_reduce_neon,
#endif
};

typedef struct {
    rf_reduce_request request;
    const rf_reduce_kernels *kernels;
    const rf_kernels *alpha;
    int64_t tile_cells;
    uint16_t *words;
    uint32_t *totals;
    uint8_t *premultiplied; /* RF_ROWS_AT_ONCE rows of a tile */
} reduction;

/* Equal cells, from `first` up to `end` of a row of cells. */
typedef struct {
    int64_t first, end;
    int width, height;
    rf_cells cells;
} cell_run;

static cell_run plan_run(int64_t first, int64_t end, int width, int height, int pixel) {
    if (first == end) return (cell_run){0};
    const uint32_t area = (uint32_t)width * (uint32_t)height;
    const bool pairs = width % 2 == 0;
    const int span = pairs ? width / 2 : width;
    rf_cells cells = {.pixel = pixel, .pairs = pairs, .span = span, .half = area / 2, .multiplier = (1u << 24) / area};

    int values = RF_LANE_WORDS;
    while (values > pixel && values * span > RF_LANE_WORDS) values /= 2;
    const int terms = RF_LANE_WORDS / values; /* of each value, in a lane */
    cells.lane_values = values;
    cells.whole_lanes = (span - 1) / terms;
    for (int word = 0; word < RF_LANE_WORDS; word++) {
        const int term = word / values, value = word % values, channel = value % pixel;
        const int from = (value - channel) * span + term * pixel + channel;
        const bool is_ours = cells.whole_lanes * terms + term < span;
        for (int byte = 0; byte < 2; byte++)
            cells.last_lane[2 * word + byte] = is_ours ? (uint8_t)(2 * from + byte) : 128;
    }
    return (cell_run){first, end, width, height, cells};
}

/* Leaves in `words` the sums of bytes [at, at + n) of `height` rows. */
static void sum_rows(const reduction *job, const rf_cells *cells, int64_t top, int height, size_t at, size_t n) {
    const rf_view *source = &job->request.source;
    for (int64_t y = top; y < top + height; y += RF_ROWS_AT_ONCE) {
        rf_row_group rows;
        rows.count = (int)RF_MIN(top + height - y, RF_ROWS_AT_ONCE);
        rows.ahead =
            (uintptr_t)rf_row(source, RF_MIN(y + rows.count, source->height - 1)) - (uintptr_t)rf_row(source, y);
        for (int row = 0; row < rows.count; row++) {
            const uint8_t *from = rows.starts[row] = rf_row(source, y + row) + at;
            if (job->premultiplied) {
                uint8_t *copy = job->premultiplied + (size_t)row * RF_ROUND_UP(n, RF_LINE);
                job->alpha->premultiply(copy, from, from, n, 4);
                rows.starts[row] = copy;
                rows.ahead = 0;
            }
        }
        job->kernels->sum_rows(job->words, &rows, n, cells, y > top);
    }
}

static void reduce_run(const reduction *job, const cell_run *run, int64_t top, uint8_t *row) {
    const rf_cells *cells = &run->cells;
    for (int64_t first = run->first; first < run->end; first += job->tile_cells) {
        const size_t values = (size_t)(RF_MIN(run->end - first, job->tile_cells) * cells->pixel);
        const size_t at = (size_t)(first * job->request.cell_width * cells->pixel), n = values * (size_t)run->width;
        uint8_t *to = row + first * cells->pixel;
        if (run->width * run->height <= RF_MOST_WORD_TERMS) {
            sum_rows(job, cells, top, run->height, at, n);
            job->kernels->average(to, job->words, values, cells);
            continue;
        }
        memset(job->totals, 0, values * sizeof *job->totals);
        for (int done = 0; done < run->height; done += ROWS_IN_A_WORD) {
            sum_rows(job, cells, top + done, RF_MIN(run->height - done, ROWS_IN_A_WORD), at, n);
            job->kernels->add_up(job->totals, job->words, values, cells);
        }
        for (size_t i = 0; i < values; i++) to[i] = rf_cell_mean(job->totals[i], cells);
    }
}

/* Rows [first, end) of the target, whose cells are all `height` high. */
static void reduce_rows(const reduction *job, int64_t first, int64_t end, int height) {
    if (first == end) return;
    const rf_reduce_request *request = &job->request;
    const int pixel = (int)request->source.pixel_stride;
    const int64_t whole = request->source.width / request->cell_width;
    const cell_run inner = plan_run(0, whole, (int)request->cell_width, height, pixel);
    const cell_run edge =
        plan_run(whole, request->target.width, (int)(request->source.width % request->cell_width), height, pixel);
    for (int64_t y = first; y < end; y++) {
        uint8_t *row = rf_row(&request->target, y);
        reduce_run(job, &inner, y * request->cell_height, row);
        reduce_run(job, &edge, y * request->cell_height, row);
        if (request->flags & RF_REDUCE_UNPREMULTIPLY)
            job->alpha->unpremultiply(row, row, row, (size_t)request->target.width * 4, 4);
    }
}

rf_status rf_reduce(const rf_reduce_request *given, uintptr_t source, uintptr_t target, rf_isa isa,
                    rf_workspace *workspace) {
    reduction job = {.request = *given, .kernels = sets[isa], .alpha = rf_kernels_for(isa)};
    rf_reduce_request *request = &job.request;
    request->source = rf_view_at(&given->source, source, given->crop);
    request->target = rf_view_at(&given->target, target, rf_all_of(&given->target));
    request->cell_width = RF_MIN(request->cell_width, request->source.width);

    const int64_t pixel = request->source.pixel_stride, cell_bytes = request->cell_width * pixel;
    job.tile_cells = RF_MAX(TILE_BYTES / cell_bytes, 1);
    const size_t tile_bytes = (size_t)(job.tile_cells * cell_bytes);
    const size_t read_ahead = RF_WIDEST_WORDS * (size_t)RF_MIN(request->cell_width, RF_MOST_WORD_TERMS) + RF_LANE_WORDS;
    rf_arena arena = rf_arena_of(workspace);
    job.words = rf_take(&arena, (tile_bytes + read_ahead) * sizeof *job.words);
    job.totals = rf_take(&arena, (size_t)(job.tile_cells * pixel) * sizeof *job.totals);
    if (request->flags & RF_REDUCE_PREMULTIPLY)
        job.premultiplied = rf_take(&arena, RF_ROWS_AT_ONCE * RF_ROUND_UP(tile_bytes, RF_LINE));
    if (rf_arena_full(&arena)) return rf_ask_for_scratch(workspace, &arena);

    const int64_t whole = request->source.height / request->cell_height;
    reduce_rows(&job, 0, whole, (int)request->cell_height);
    reduce_rows(&job, whole, request->target.height, (int)(request->source.height % request->cell_height));
    workspace->ran = job.kernels->isa | RF_RAN_REDUCE | (job.premultiplied ? RF_RAN_PREMULTIPLY : 0) |
                     (request->flags & RF_REDUCE_UNPREMULTIPLY ? RF_RAN_UNPREMULTIPLY : 0);
    return RF_DONE;
}
