/* The queue of steps, and the pass that takes each strip through them and into a statistic. */
#include "job.h"

enum { STRIP = 4096, TALLIES = 4 };

/* Kernels take `n` pixels, of which `real` belong to the image. */
typedef struct {
    uint8_t *planes[RF_MOST_PLANES], *spare;
    size_t n, real;
} strip;

typedef void observer(const rf_adjust_job *job, const strip *pixels, void *findings);

rf_step *rf_add_step(rf_adjust_job *job, rf_step_kind kind, const rf_operation *operation) {
    if (job->waiting == RF_MOST_STEPS) rf_run_steps(job);
    rf_step *step = job->steps + job->waiting++;
    step->kind = kind;
    step->operation = operation;
    job->ran |= kind == RF_STEP_LOOK_UP ? RF_RAN_TABLE : RF_RAN_COLOUR;
    return step;
}

bool rf_ends_in_table(const rf_adjust_job *job) {
    return job->waiting && job->steps[job->waiting - 1].kind == RF_STEP_LOOK_UP;
}

void rf_add_tables(rf_adjust_job *job, const uint8_t *tables, size_t pitch) {
    const bool joins = rf_ends_in_table(job);
    rf_step *step = joins ? job->steps + job->waiting - 1 : rf_add_step(job, RF_STEP_LOOK_UP, NULL);
    for (int c = 0; c < job->channels; c++) {
        if (joins)
            job->kernels->look_up(step->tables[c], RF_LEVELS, tables + c * pitch);
        else
            memcpy(step->tables[c], tables + c * pitch, RF_LEVELS);
    }
}

static void swap_channels(const strip *pixels, int channels, const uint8_t *sources) {
    enum { PART = STRIP / RF_MOST_PLANES };
    for (size_t at = 0; at < pixels->n; at += PART) {
        const size_t n = RF_MIN(pixels->n - at, PART);
        for (int c = 0; c < channels; c++) memcpy(pixels->spare + c * PART, pixels->planes[sources[c]] + at, n);
        for (int c = 0; c < channels; c++) memcpy(pixels->planes[c] + at, pixels->spare + c * PART, n);
    }
}

static void run_step(const rf_adjust_job *job, const rf_step *step, const strip *pixels) {
    const rf_adjust_kernels *kernels = job->kernels;
    const rf_operation *operation = step->operation;
    uint8_t *const *planes = pixels->planes;
    const size_t n = pixels->n;
    switch (step->kind) {
        case RF_STEP_LOOK_UP:
            for (int c = 0; c < job->channels; c++) kernels->look_up(planes[c], n, step->tables[c]);
            break;
        case RF_STEP_BLEND_LEVEL:
        case RF_STEP_BLEND_GREY:
            if (step->kind == RF_STEP_BLEND_GREY)
                kernels->grey(pixels->spare, planes, n, operation->flags);
            else
                memset(pixels->spare, step->level, n);
            for (int c = 0; c < job->channels; c++)
                kernels->blend(planes[c], planes[c], pixels->spare, n, &step->blend);
            break;
        case RF_STEP_GREY:
            kernels->grey(planes[0], planes, n, operation->flags);
            for (int c = 1; c < job->channels; c++) memcpy(planes[c], planes[0], n);
            break;
        case RF_STEP_HUE:
            if (operation->flags & RF_TORCH)
                kernels->torch_hue(planes, n, (float)operation->a);
            else
                kernels->pillow_hue(planes, n, (uint8_t)operation->a);
            break;
        case RF_STEP_SWAP: swap_channels(pixels, job->channels, operation->table);
    }
}

/* The last few pixels make a strip of their own, in a copy that is long enough for the kernels. */
static void run_and_observe(rf_adjust_job *job, observer *observe, void *findings) {
    _Alignas(RF_LINE) uint8_t spare[STRIP], tail[RF_MOST_PLANES][RF_BUNCH] = {{0}};
    strip pixels = {.spare = spare};
    for (size_t at = 0; at < job->area; at += pixels.real) {
        const bool is_tail = job->area - at < RF_BUNCH;
        pixels.n = is_tail ? RF_BUNCH : RF_MIN((job->area - at) / RF_BUNCH * RF_BUNCH, STRIP);
        pixels.real = RF_MIN(pixels.n, job->area - at);
        for (int c = 0; c < job->channels; c++) {
            uint8_t *place = job->planes + c * job->area + at;
            pixels.planes[c] = is_tail ? memcpy(tail[c], place, pixels.real) : place;
        }
        for (int i = 0; i < job->waiting; i++) run_step(job, job->steps + i, &pixels);
        if (observe) observe(job, &pixels, findings);
        for (int c = 0; is_tail && c < job->channels; c++)
            memcpy(job->planes + c * job->area + at, tail[c], pixels.real);
    }
    job->waiting = 0;
}

void rf_run_steps(rf_adjust_job *job) {
    if (job->waiting) run_and_observe(job, NULL, NULL);
}

typedef struct {
    int flags;
    rf_survey survey;
} grey_findings;

static void observe_grey(const rf_adjust_job *job, const strip *pixels, void *findings) {
    grey_findings *grey = findings;
    if (job->channels > 1) job->kernels->grey(pixels->spare, pixels->planes, pixels->n, grey->flags);
    job->kernels->survey(&grey->survey, job->channels > 1 ? pixels->spare : pixels->planes[0], pixels->real);
}

uint64_t rf_sum_of_grey(rf_adjust_job *job, int flags) {
    grey_findings grey = {flags};
    run_and_observe(job, observe_grey, &grey);
    return grey.survey.sum;
}

static void observe_channels(const rf_adjust_job *job, const strip *pixels, void *findings) {
    for (int c = 0; c < job->channels; c++)
        job->kernels->survey((rf_survey *)findings + c, pixels->planes[c], pixels->real);
}

void rf_survey_channels(rf_adjust_job *job, rf_survey *surveys) {
    for (int c = 0; c < job->channels; c++) surveys[c] = (rf_survey){.least = 255};
    run_and_observe(job, observe_channels, surveys);
}

/* Neighbours are often equal, and would wait for each other on one tally. */
static void tally(uint64_t *counts, const uint8_t *values, size_t n, const uint8_t *table) {
    uint64_t tallies[TALLIES][RF_LEVELS + 8] = {{0}};
    size_t i = 0;
    for (; i + 2 * TALLIES <= n; i += 2 * TALLIES)
        RF_UNROLLED_FOR (int k = 0; k < 2 * TALLIES; k++) tallies[k % TALLIES][values[i + k]]++;
    for (; i < n; i++) tallies[0][values[i]]++;
    memset(counts, 0, RF_LEVELS * sizeof *counts);
    for (int v = 0; v < RF_LEVELS; v++) {
        uint64_t count = 0;
        for (int k = 0; k < TALLIES; k++) count += tallies[k][v];
        counts[table ? table[v] : v] += count;
    }
}

/* A table at the end of the queue stays there, and only moves the counts. */
void rf_count_levels(rf_adjust_job *job, uint64_t (*counts)[RF_LEVELS]) {
    const rf_step *kept = rf_ends_in_table(job) ? job->steps + --job->waiting : NULL;
    rf_run_steps(job);
    for (int c = 0; c < job->channels; c++)
        tally(counts[c], job->planes + c * job->area, job->area, kept ? kept->tables[c] : NULL);
    if (kept) memmove(job->steps + job->waiting++, kept, sizeof *kept);
}
