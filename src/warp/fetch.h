/* What every vector set shares: the plan of its loads, and copies of the taps that it cannot load where they lie. */
#ifndef RF_WARP_FETCH_H
#define RF_WARP_FETCH_H

#include "job.h"

/* Sets job->access, and replaces an evenly spaced table of rows by its stride. */
void rf_plan_access(rf_warp_job *job);

/* Copies the taps of the inside pixels of `count` vectors into block->copies, one vector after the other, for channels
 * [first, first + channels). Unless it `clamps`, only those of the interior pixels. */
void rf_copy_taps(const rf_warp_job *job, rf_warp_block *block, const uint16_t *vectors, int count, int lanes,
                  int first, int channels, bool clamps);

#endif
