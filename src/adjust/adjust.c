/* Hands each operation to its filter, or to the queue of steps. */
#include "../simd/cpu.h"
#include "job.h"

static const rf_adjust_kernels *const sets[RF_ISA_COUNT] = {
    [RF_SCALAR] = &rf_adjust_scalar,
#if RF_HAS_X86
    [RF_AVX2] = &rf_adjust_avx2,
    [RF_AVX512] = &rf_adjust_avx2,
#endif
#if RF_HAS_NEON
    [RF_NEON] = &rf_adjust_neon,
#endif
};

static rf_filter *filter_for(rf_operation_kind kind) {
    switch (kind) {
        case RF_SHARPNESS:
        case RF_SMOOTH: return rf_sharpen;
        case RF_BOX_BLUR:
        case RF_GAUSSIAN_BLUR: return rf_box_blur;
        case RF_CONVOLVE: return rf_convolve;
        default: return NULL;
    }
}

/* False if the peer's result is in doubt. */
static bool queue(rf_adjust_job *job, const rf_operation *operation) {
    const rf_operation_kind kind = operation->kind;
    if (job->channels == 1 && (kind == RF_SATURATION || kind == RF_HUE || kind == RF_GREY)) return true;
    switch (kind) {
        case RF_BRIGHTNESS:
        case RF_CONTRAST: return rf_add_level_blend(job, operation);
        case RF_SATURATION: rf_add_saturation(job, operation); break;
        case RF_HUE: rf_add_step(job, RF_STEP_HUE, operation); break;
        case RF_GREY: rf_add_step(job, RF_STEP_GREY, operation); break;
        case RF_SWAP_CHANNELS: rf_add_step(job, RF_STEP_SWAP, operation); break;
        case RF_AUTOCONTRAST: rf_add_autocontrast(job, operation); break;
        case RF_EQUALIZE: rf_add_equalize(job); break;
        case RF_TABLE: rf_add_tables(job, operation->table, RF_LEVELS); break;
        default: rf_add_fixed_table(job, operation);
    }
    return true;
}

rf_status rf_adjust(const rf_adjust_request *request, uintptr_t planes, uintptr_t unused, rf_isa isa,
                    rf_workspace *workspace) {
    rf_step steps[RF_MOST_STEPS];
    rf_adjust_job job = {.kernels = sets[isa],
                         .planes = (uint8_t *)planes,
                         .height = request->height,
                         .width = request->width,
                         .channels = request->channels,
                         .area = (size_t)request->height * (size_t)request->width,
                         .steps = steps};

    /* An arena of no size only counts. Filters run one at a time, so they share the scratch. */
    rf_arena most = rf_arena_of(workspace);
    for (int i = 0; i < request->count; i++) {
        rf_filter *filter = filter_for(request->operations[i].kind);
        rf_arena counter = {most.base};
        if (filter) filter(&job, request->operations + i, &counter);
        most.used = RF_MAX(most.used, counter.used);
    }
    if (rf_arena_full(&most)) return rf_ask_for_scratch(workspace, &most);

    workspace->ran = (int)isa;
    for (int i = 0; i < request->count; i++) {
        const rf_operation *operation = request->operations + i;
        rf_filter *filter = filter_for(operation->kind);
        if (filter) {
            rf_arena arena = rf_arena_of(workspace);
            rf_run_steps(&job);
            filter(&job, operation, &arena);
        } else if (!queue(&job, operation)) {
            return RF_DOUBTFUL;
        }
    }
    rf_run_steps(&job);
    workspace->ran |= job.ran;
    return RF_DONE;
}
