/* One call of rf_adjust. Operations on single pixels wait in a queue of steps, until a statistic, a filter or the end
 * of the call needs their results. Then each strip of the image goes through all of them. */
#ifndef RF_ADJUST_JOB_H
#define RF_ADJUST_JOB_H

#include "../simd/adjust/kernels.h"

enum { RF_MOST_PLANES = 4, RF_MOST_STEPS = 8 };

typedef enum {
    RF_STEP_LOOK_UP,
    RF_STEP_BLEND_LEVEL,
    RF_STEP_BLEND_GREY,
    RF_STEP_GREY,
    RF_STEP_HUE,
    RF_STEP_SWAP
} rf_step_kind;

typedef struct {
    rf_step_kind kind;
    const rf_operation *operation;
    rf_blend blend;
    uint8_t level;
    uint8_t tables[RF_MOST_PLANES][RF_LEVELS];
} rf_step;

typedef struct {
    const rf_adjust_kernels *kernels;
    uint8_t *planes;
    int height, width, channels;
    size_t area;
    rf_step *steps;
    int waiting;
    int ran;
} rf_adjust_job;

/* Only the scalar set gains nothing from a form in 16 bits. */
static inline bool rf_likes_shorts(const rf_adjust_job *job) {
    return job->kernels != &rf_adjust_scalar;
}

/* steps.c */

rf_step *rf_add_step(rf_adjust_job *job, rf_step_kind kind, const rf_operation *operation);
bool rf_ends_in_table(const rf_adjust_job *job);
/* Joins the last step if that is a table. `pitch` is 0 where all channels share one. */
void rf_add_tables(rf_adjust_job *job, const uint8_t *tables, size_t pitch);
void rf_run_steps(rf_adjust_job *job);

/* Statistics of the image as the steps so far leave it. */
uint64_t rf_sum_of_grey(rf_adjust_job *job, int flags);
void rf_survey_channels(rf_adjust_job *job, rf_survey *surveys);
void rf_count_levels(rf_adjust_job *job, uint64_t (*counts)[RF_LEVELS]);

/* blend.c */

rf_blend rf_blend_from_base(const rf_adjust_job *job, double factor, int flags);
void rf_add_saturation(rf_adjust_job *job, const rf_operation *operation);
/* Brightness or contrast. False if the peer's result is in doubt. */
bool rf_add_level_blend(rf_adjust_job *job, const rf_operation *operation);

/* levels.c */

/* Invert, posterize or solarize. */
void rf_add_fixed_table(rf_adjust_job *job, const rf_operation *operation);
void rf_add_autocontrast(rf_adjust_job *job, const rf_operation *operation);
void rf_add_equalize(rf_adjust_job *job);

/* Each filter takes its scratch first, and changes nothing if that fills the arena. */
typedef void rf_filter(rf_adjust_job *job, const rf_operation *operation, rf_arena *arena);
rf_filter rf_sharpen, rf_box_blur, rf_convolve;

#endif
