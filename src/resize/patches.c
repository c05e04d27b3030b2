/* A patch's rows are too short for a vector. So the innermost loops, as far as their values follow each other in the
 * target, are gathered into a block of bytes, and that is converted at once. */
#include "convert.h"

enum { BLOCK_BYTES = 4096 };

/* Loops from `outer` on make a block of `values`. It is gathered in runs of `run` bytes. */
typedef struct {
    int outer, gathered; /* loops from `gathered` on make a run */
    int64_t values, run;
    bool interleaved; /* it holds all channels, and not one */
} block_shape;

static block_shape shape_of(const rf_patches_request *request) {
    block_shape block = {request->depth, request->depth, 1, 1, false};
    for (int i = request->depth - 1; i >= 0; i--) {
        const rf_loop *loop = request->loops + i;
        if (loop->target_step != block.values) break;
        if (block.values > RF_LANE_PERIOD && block.values * loop->count > BLOCK_BYTES) break;
        if (i == request->channel_loop) {
            if (block.values > 1 || loop->count > RF_MOST_CHANNELS) break;
            block.interleaved = true;
        }
        if (block.gathered == i + 1 && loop->source_step == block.run) {
            block.gathered = i;
            block.run *= loop->count;
        }
        block.outer = i;
        block.values *= loop->count;
    }
    return block;
}

/* Where each run of a block begins in the source. */
static void list_runs(const rf_patches_request *request, const block_shape *block, int32_t *starts) {
    starts[0] = 0;
    for (int64_t i = block->gathered - 1, listed = 1; i >= block->outer; listed *= request->loops[i--].count)
        for (int64_t at = listed; at < listed * request->loops[i].count; at++)
            starts[at] = starts[at - listed] + (int32_t)request->loops[i].source_step;
}

/* Runs are copied in whole units, so each spills into the next, which then overwrites that. */
static void gather(uint8_t *to, const uint8_t *from, const int32_t *starts, int64_t runs, int64_t run) {
    if (run <= RF_PATCH_OVERREAD) {
        for (int64_t i = 0; i < runs; i++) memcpy(to + i * run, from + starts[i], RF_PATCH_OVERREAD);
        return;
    }
    for (int64_t i = 0; i < runs; i++, to += run) {
        const uint8_t *start = from + starts[i];
        for (int64_t at = 0; at < run; at += RF_PATCH_OVERREAD) memcpy(to + at, start + at, RF_PATCH_OVERREAD);
    }
}

rf_status rf_write_patches(const rf_patches_request *request, uintptr_t source, uintptr_t target, rf_isa isa,
                           rf_workspace *workspace) {
    const rf_kernels *kernels = rf_kernels_for(isa);
    const rf_loop *loops = request->loops;
    const block_shape block = shape_of(request);
    const int channels = request->channel_loop < 0 ? 1 : (int)loops[request->channel_loop].count;
    const int tables = block.interleaved ? 1 : channels;
    const int64_t runs = block.values / block.run;
    rf_arena arena = rf_arena_of(workspace);
    rf_lanes *lanes = rf_take(&arena, tables * sizeof *lanes);
    int32_t *starts = rf_take(&arena, (size_t)runs * sizeof *starts);
    uint8_t *bytes = rf_take(&arena, (size_t)block.values + RF_PATCH_OVERREAD);
    if (rf_arena_full(&arena)) return rf_ask_for_scratch(workspace, &arena);
    for (int c = 0; c < tables; c++) rf_convert_lanes(request->convert, kernels->isa, c, channels / tables, lanes + c);
    list_runs(request, &block, starts);

    const int item = lanes->type == RF_FLOAT32 ? 4 : 2;
    int64_t turns[RF_MOST_LOOPS] = {0}, from = 0, to = 0;
    for (int i = 0; i >= 0;) {
        gather(bytes, (const uint8_t *)source + from, starts, runs, block.run);
        kernels->convert((uint8_t *)target + to * item, bytes, (size_t)block.values,
                         lanes + (tables > 1 ? turns[request->channel_loop] : 0));
        for (i = block.outer - 1; i >= 0; i--) {
            const int64_t move = ++turns[i] < loops[i].count ? 1 : 1 - loops[i].count;
            from += move * loops[i].source_step;
            to += move * loops[i].target_step;
            if (move == 1) break;
            turns[i] = 0;
        }
    }
    workspace->ran = RF_RAN_CONVERT | (int)kernels->isa;
    return RF_DONE;
}
