/* The two passes of a tile, in either order:
 *
 *     inlet -> across -> ring of rows -> down -> outlet
 *     inlet -> down -> strip of rows -> across -> outlet
 *
 * The second also serves where one pass is skipped. Halving needs only one. */
#include "tile.h"

#include <math.h>

#include "../../simd/families/kernels.h"
#include "ends.h"

enum {
    CACHE_BUDGET = 1 << 20,
    MOST_BUDGET = 6 << 20, /* rows narrower than WORTHWHILE_VALUES waste the vectors and the memory bus */
    WORTHWHILE_VALUES = 512,
    MOST_STRIP_VALUES = 1 << 16 /* in a window. A strip of longer ones would be too large, so those go row by row */
};

typedef struct {
    rf_tile *tile;
    rf_family family;
    const rf_family_kernels *kernels;
    rf_inlet inlet;
    rf_outlet outlet;
    rf_row_job job;
    int left, span; /* the source's columns */
} passes;

/* Rows in scratch, each of which has all planes. */
typedef struct {
    uint8_t *base;
    ptrdiff_t pitch, plane_pitch;
} block;

/* How many columns of `rows` rows to take at once. */
static int64_t columns_that_fit(const rf_tile *tile, int64_t rows) {
    const int64_t channels = tile->source.channels, column_bytes = rows * channels * sizeof(float);
    const int64_t worthwhile = RF_MIN(WORTHWHILE_VALUES / channels, MOST_BUDGET / column_bytes);
    return RF_MAX(RF_MAX(CACHE_BUDGET / column_bytes, worthwhile), 1);
}

static bool goes_across_first(const rf_tile *tile) {
    const bool may_turn = tile->source.sample; /* the other families change their type of value on the way */
    return tile->down != &rf_identity && tile->across != &rf_identity && !(may_turn && tile->vertical_first);
}

int rf_family_tile_width(const rf_tile *tile) {
    const int64_t width = tile->target.width, ring_rows = goes_across_first(tile) ? tile->down->taps : 0;
    const int64_t span = rf_end(tile->across, tile->left + (int)width - 1) - rf_start(tile->across, tile->left);
    const int64_t most_span = 2 * columns_that_fit(tile, RF_STRIP_ROWS);
    const int64_t most = RF_MIN(columns_that_fit(tile, ring_rows + RF_STRIP_ROWS), most_span * width / span);
    return (int)RF_DIVIDE_UP(width, RF_DIVIDE_UP(width, RF_MAX(most, 1))); /* tiles of about one width */
}

static block take_block(passes *run, int rows, int64_t pixels, size_t item) {
    /* An odd number of lines spreads a strip over the cache's sets. */
    const ptrdiff_t plane_pitch = (RF_DIVIDE_UP(pixels * run->inlet.step * item + RF_ROW_SLACK, RF_LINE) | 1) * RF_LINE;
    const ptrdiff_t pitch = plane_pitch * run->inlet.planes;
    return (block){rf_take(&run->tile->arena, (size_t)(rows * pitch)), pitch, plane_pitch};
}

static void plan_across(passes *run) {
    rf_tile *tile = run->tile;
    const ptrdiff_t bytes = (ptrdiff_t)run->span * run->inlet.step * rf_source_bytes(run->family);
    const bool is_huge = tile->across->taps * tile->source.channels > MOST_STRIP_VALUES;
    run->job = (rf_row_job){.family = run->family,
                            .axis = tile->across,
                            .first = tile->left,
                            .count = (int)tile->target.width,
                            .origin = run->left,
                            .step = run->inlet.step,
                            .readable = RF_MAX(bytes, RF_BLOCK)};
    (is_huge ? &rf_families_scalar : run->kernels)->plan_across(&run->job, &tile->arena);
    if (!is_huge) tile->ran |= rf_has_two_taps(run->family) ? RF_RAN_PAIRS : RF_RAN_STRIPS;
}

/* The lists are filled up to a whole strip, as the kernel wants them. */
static void run_across(passes *run, const uint8_t **rows, ptrdiff_t from_pitch, int count, uint8_t *const *to,
                       ptrdiff_t to_pitch) {
    for (int r = count; r < run->job.strip_rows; r++) rows[r] = rows[count - 1];
    for (int p = 0; p < run->inlet.planes; p++) run->job.run(&run->job, rows, p * from_pitch, to, p * to_pitch);
}

static rf_down_rows *down_for(passes *run, size_t values) {
    if (values < run->kernels->least_values) return rf_families_scalar.down[run->family];
    run->tile->ran |= RF_RAN_ROWS;
    return run->kernels->down[run->family];
}

static rf_taps taps_of(const passes *run, int y, const uint8_t *const *rows) {
    const rf_axis *down = run->tile->down;
    const uint8_t *weights = (uint8_t *)down->weights + (size_t)y * down->stride * rf_weight_bytes(run->family);
    return (rf_taps){rows, weights, down->count[y], (int64_t)down->cell * run->tile->across->cell};
}

/* A cell that the source's edge cuts short is the mean of what it has, with ties to even. */
static uint8_t mean_of_cut_cell(uint32_t sum, int64_t pixels) {
    return (uint8_t)lrintf(RF_CLAMP((float)(int32_t)sum / (float)pixels, 0, 255));
}

/* The pixels of row `y` up to the first whose cell is cut. */
static int whole_cells(const rf_tile *tile, int y) {
    const int width = (int)tile->target.width;
    if (tile->down->count[y] < tile->down->cell) return 0;
    return width - (tile->across->count[tile->left + width - 1] < tile->across->cell);
}

static void mend_cut_cells(const passes *run, int y, uint8_t *to, const rf_taps *taps, ptrdiff_t at) {
    const rf_tile *tile = run->tile;
    for (int step = run->inlet.step, i = whole_cells(tile, y) * step; i < tile->target.width * step; i++) {
        uint32_t sum = 0;
        for (int t = 0; t < taps->count; t++) sum += ((const uint32_t *)(taps->rows[t] + at))[i];
        to[i] = mean_of_cut_cell(sum, (int64_t)taps->count * tile->across->count[tile->left + i / step]);
    }
}

static void halve(passes *run) {
    rf_tile *tile = run->tile;
    const rf_inlet *inlet = &run->inlet;
    rf_inlet_init(&run->inlet, tile, run->span);
    uint8_t *slots = rf_take(&tile->arena, 2 * inlet->reader.slot_bytes);
    rf_outlet_init(&run->outlet, inlet);
    if (rf_arena_full(&tile->arena)) return;
    tile->ran |= RF_RAN_PAIRS;
    const int step = inlet->step, values = (int)tile->target.width * step, uncut = whole_cells(tile, 0) * step;
    for (int y = tile->top, end = y + (int)tile->target.height; y < end; y++) {
        const uint8_t *above = rf_inlet_read(inlet, 2 * y, run->left, slots);
        const uint8_t *below =
            rf_inlet_read(inlet, rf_end(tile->down, y) - 1, run->left, slots + inlet->reader.slot_bytes);
        const int whole = tile->down->count[y] == 2 ? uncut : 0;
        for (int p = 0; p < inlet->planes; p++, above += inlet->plane_pitch, below += inlet->plane_pitch) {
            uint8_t *to = rf_outlet_place(&run->outlet, p);
            run->kernels->halve(to, above, below, (size_t)whole, step);
            for (int i = whole; i < values; i++) { /* what a cell lacks, it has twice */
                const int at = 2 * i - i % step, next = at + step < run->span * step ? at + step : at;
                to[i] = mean_of_cut_cell(above[at] + above[next] + below[at] + below[next], 4);
            }
        }
        rf_outlet_take(&run->outlet, NULL, 0);
    }
}

/* Rows that no window has are never read. The others are numbered in turn, and take the ring's places by that. */
static void across_then_down(passes *run) {
    rf_tile *tile = run->tile;
    const rf_inlet *inlet = &run->inlet;
    const rf_axis *down = tile->down;
    rf_inlet_init(&run->inlet, tile, run->span);
    plan_across(run);
    const int strip = run->job.strip_rows, ring_rows = down->taps + strip - 1,
              end = tile->top + (int)tile->target.height;
    const size_t slot_bytes = inlet->reader.slot_bytes, values = (size_t)tile->target.width * inlet->step;
    uint8_t *slots = rf_take(&tile->arena, strip * slot_bytes);
    /* The ring's pointers are listed twice over, so that any run of them is contiguous. */
    uint8_t **ring = rf_take(&tile->arena, 2 * (size_t)ring_rows * sizeof *ring);
    const block rows = take_block(run, ring_rows, tile->target.width, rf_between_bytes(run->family));
    rf_outlet_init(&run->outlet, inlet);
    if (rf_arena_full(&tile->arena)) return;
    for (int i = 0; i < ring_rows; i++) ring[i] = ring[ring_rows + i] = rows.base + i * rows.pitch;
    rf_down_rows *const run_down = down_for(run, values);

    /* Row `next` is the first of output `listing` that has not been read. The ring has `held` rows from `oldest` on. */
    for (int y = tile->top, listing = y, next = 0, oldest = 0, held = 0; y < end;) {
        const uint8_t *sources[RF_STRIP_ROWS];
        int count = 0;
        while (count < strip && listing < end) {
            next = RF_MAX(next, down->start[listing]);
            if (next == rf_end(down, listing))
                listing++;
            else
                sources[count] = rf_inlet_read(inlet, next++, run->left, slots + count * slot_bytes), count++;
        }
        run_across(run, sources, inlet->plane_pitch, count, ring + (oldest + held) % ring_rows, rows.plane_pitch);
        for (held += count; y < end && down->count[y] <= held; y++) {
            const rf_taps taps = taps_of(run, y, (const uint8_t *const *)ring + oldest);
            for (int p = 0; p < inlet->planes; p++) {
                uint8_t *to = rf_outlet_place(&run->outlet, p);
                run_down(to, &taps, p * rows.plane_pitch, values);
                if (down->cell) mend_cut_cells(run, y, to, &taps, p * rows.plane_pitch);
            }
            rf_outlet_take(&run->outlet, NULL, 0);
            const int done = y + 1 < end ? RF_MIN(down->start[y + 1] - down->start[y], down->count[y]) : 0;
            oldest += done - (oldest + done >= ring_rows ? ring_rows : 0);
            held -= done;
        }
    }
}

static int most_rows_under_a_strip(const rf_tile *tile) {
    int most = 0;
    for (int y = tile->top, last = y + (int)tile->target.height - 1; y <= last; y++)
        most = RF_MAX(most, rf_end(tile->down, RF_MIN(y + RF_STRIP_ROWS - 1, last)) - rf_start(tile->down, y));
    return most;
}

/* Outputs [y, y + count) of the vertical pass, into `strip`. Slots serve all of them, so they come in chunks. */
static void run_down_first(passes *run, int y, int count, const block *strip, const uint8_t **rows, uint8_t *slots) {
    const rf_inlet *inlet = &run->inlet;
    const rf_axis *down = run->tile->down;
    const int first = down->start[y], end = rf_end(down, y + count - 1);
    const size_t values = (size_t)inlet->pixels * inlet->step;
    rf_down_rows *const run_down = down_for(run, values);
    RF_EACH_RUN (x, (size_t)run->span, (size_t)inlet->pixels) {
        for (int r = 0; r < end - first; r++)
            rows[r] = rf_inlet_read(inlet, first + r, run->left + (int)x, slots + r * inlet->reader.slot_bytes);
        for (int i = 0; i < count; i++) {
            const rf_taps taps = taps_of(run, y + i, rows + down->start[y + i] - first);
            uint8_t *to = strip->base + i * strip->pitch + x * inlet->step * rf_source_bytes(run->family);
            for (int p = 0; p < inlet->planes; p++)
                run_down(to + p * strip->plane_pitch, &taps, p * inlet->plane_pitch, values);
        }
    }
}

static void down_then_across(passes *run) {
    rf_tile *tile = run->tile;
    const rf_inlet *inlet = &run->inlet;
    const bool goes_down = tile->down != &rf_identity, goes_across = tile->across != &rf_identity;
    const int rows_under = goes_down ? most_rows_under_a_strip(tile) : 0, height = (int)tile->target.height;
    const bool in_chunks = goes_down && rf_inlet_needs_slots(tile, run->span);
    rf_inlet_init(&run->inlet, tile,
                  (int)RF_MIN(in_chunks ? columns_that_fit(tile, 4 * rows_under) : run->span, run->span));
    if (goes_across) plan_across(run);
    const int strip = goes_across ? run->job.strip_rows : RF_STRIP_ROWS;
    const size_t item = rf_source_bytes(run->family), slot_bytes = inlet->reader.slot_bytes;
    uint8_t *slots = rf_take(&tile->arena, (goes_down ? rows_under : strip) * slot_bytes);
    const uint8_t **under = rf_take(&tile->arena, rows_under * sizeof *under);
    const block middle = take_block(run, goes_down * strip, run->span, item);
    const block results = goes_across ? take_block(run, strip, tile->target.width, item) : middle;
    rf_outlet_init(&run->outlet, inlet);
    if (rf_arena_full(&tile->arena)) return;

    for (int y = tile->top; y < tile->top + height; y += strip) {
        const int count = RF_MIN(strip, tile->top + height - y);
        const uint8_t *sources[RF_STRIP_ROWS];
        uint8_t *to[RF_STRIP_ROWS];
        if (goes_down) run_down_first(run, y, count, &middle, under, slots);
        for (int r = 0; r < strip; r++) to[r] = results.base + r * results.pitch;
        for (int r = 0; r < count; r++)
            sources[r] = goes_down ? middle.base + r * middle.pitch
                                   : rf_inlet_read(inlet, y + r, run->left, slots + r * slot_bytes);
        if (goes_across)
            run_across(run, sources, goes_down ? middle.plane_pitch : inlet->plane_pitch, count, to,
                       results.plane_pitch);
        for (int r = 0; r < count; r++) rf_outlet_take(&run->outlet, to[r], results.plane_pitch);
    }
}

void rf_family_tile(rf_tile *tile) {
    passes run;
    run.tile = tile;
    run.family = rf_family_of(tile);
    run.kernels = rf_families_for(tile->kernels->isa);
    run.left = rf_start(tile->across, tile->left);
    run.span = rf_end(tile->across, tile->left + (int)tile->target.width - 1) - run.left;
    (run.family == RF_FAMILY_HALVES ? halve : goes_across_first(tile) ? across_then_down : down_then_across)(&run);
}
