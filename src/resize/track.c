#include "track.h"

/* `usual` spares the loop the questions of gaps and of the identity. */
static inline int list_outputs(const rf_track *track, const uint8_t *const *ring, int ring_rows, const rf_view *target,
                               rf_down_row *restrict rows, int most, bool usual) {
    const rf_axis *axis = track->axis;
    const int y = track->top + track->made, oldest = track->fed - ring_rows;
    const unsigned pairing = (unsigned)track->pairing;
    const int16_t *low = rf_window_of(axis, y, 0).low;
    int i = 0;
    for (; i < most; i++, low += axis->stride) {
        const int position = usual         ? axis->start[y + i] - track->origin
                             : track->span ? (track->made + i) * track->span
                                           : rf_start(axis, y + i) - track->origin;
        const int taps = usual ? axis->count[y + i] : rf_count(axis, y + i);
        if (position + taps > track->fed) break;
        const unsigned first = (unsigned)(position - oldest), lead = first & pairing;
        rows[i] = (rf_down_row){rf_row(target, track->made + i), ring + (first >> pairing), low - lead,
                                taps + (int)lead, (int)lead};
    }
    return i;
}

int rf_track_outputs(rf_track *track, const uint8_t *const *ring, int ring_rows, const rf_view *target,
                     rf_down_row *restrict rows, int most) {
    most = RF_MIN(most, track->height - track->made);
    const int count = track->axis->start && !track->span
                          ? list_outputs(track, ring, ring_rows, target, rows, most, true)
                          : list_outputs(track, ring, ring_rows, target, rows, most, false);
    track->made += count;
    return count;
}
