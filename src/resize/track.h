/* Follows the vertical pass down a tile: which rows it needs next, and which outputs it can make.
 *
 * The rows that it needs are numbered as "positions". Where its windows leave gaps, each window gets
 * `span` positions of its own, and the rows in between are never read. */
#ifndef RF_TRACK_H
#define RF_TRACK_H

#include "../simd/resize/kernels.h"

typedef struct {
    const rf_axis *axis;
    int top, height;
    int pairing; /* 1 if a group holds two rows */
    int span, origin;
    int positions, first_row, last_row;
    int fed, made; /* positions, and outputs */
} rf_track;

static inline rf_track rf_track_begin(const rf_axis *axis, int top, int height, int group_rows) {
    rf_track track = {axis,
                      top,
                      height,
                      group_rows - 1,
                      .first_row = rf_start(axis, top),
                      .last_row = rf_end(axis, top + height - 1) - 1};
    int span = RF_ROUND_UP(axis->taps, group_rows);
    track.origin = group_rows > 1 && axis->start ? rf_pair_origin(axis, top, height) : track.first_row;
    track.positions = track.last_row + 1 - track.origin;
    if ((int64_t)span * height < track.positions) {
        track.span = span;
        track.positions = span * height;
    }
    return track;
}

/* Whether the next `count` positions are the rows from origin + fed on. */
static inline bool rf_track_is_plain(const rf_track *track, int count) {
    return !track->span && track->origin + track->fed >= track->first_row && track->fed + count <= track->positions;
}

/* The rows at the next `count` positions. */
static inline void rf_track_rows(const rf_track *track, int count, int *rows) {
    const int first = track->first_row, last = track->last_row;
    if (!track->span) {
        for (int i = 0, row = track->origin + track->fed; i < count; i++, row++) rows[i] = RF_CLAMP(row, first, last);
        return;
    }
    for (int i = 0, y = track->fed / track->span, tap = track->fed % track->span; i < count; i++) {
        rows[i] = y < track->height ? RF_MIN(rf_start(track->axis, track->top + y) + tap, last) : last;
        if (++tap == track->span) y++, tap = 0;
    }
    /* A prefetch guesses at even spacing, and so would fetch many rows of wide gaps. */
    if (rows[count - 1] - rows[0] > 2 * count) rows[count - 1] = rows[0];
}

/* Lists up to `most` outputs whose rows have been fed, and moves past them. The ring holds the last `ring_rows`. */
int rf_track_outputs(rf_track *track, const uint8_t *const *ring, int ring_rows, const rf_view *target,
                     rf_down_row *restrict rows, int most);

#endif
