/* The loads of a warp, which every vector set shares.
 *
 * They are plain loads and stores: a gather instruction is several times slower on many CPUs (AMD's
 * before Zen 3, and Intel's with the Downfall microcode), and NEON has none. */
#ifndef RF_WARP_FETCH_H
#define RF_WARP_FETCH_H

#include "job.h"

/* Also replaces an evenly spaced table of rows by its stride. */
rf_warp_access rf_plan_access(rf_warp_job *job);

/* Copies the taps of the run's inside pixels into run->taps, for channels [first, first + channels). */
void rf_fetch_taps(const rf_warp_job *job, rf_warp_run *run, int first, int channels);

/* Writes a run that has one tap: the source's value for inside pixels, and the fill for the rest. */
void rf_copy_picks(const rf_warp_job *job, const rf_warp_run *run);

#endif
