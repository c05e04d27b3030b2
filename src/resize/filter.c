/* The two passes of a tile:  feed -> across -> ring of row groups -> down -> writer.
 * A pass that is skipped, or that the feed has done, is the identity, so there is one way through. */
#include "feed.h"
#include "writer.h"

enum { RING_OVERREAD = 256 };

/* Numbers the rows that the vertical pass needs. Where its windows leave gaps, each window gets
 * `span` positions of its own, and the rows in between are never read. */
typedef struct {
    const rf_axis *axis;
    int top, height;
    int span, origin;
    int positions, first_row, last_row;
} row_track;

static row_track track_rows(const rf_axis *axis, int top, int height, int group_rows) {
    row_track track = {axis, top, height, .first_row = rf_start(axis, top),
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

static inline int position_of_window(const row_track *track, int y) {
    return track->span ? y * track->span : rf_start(track->axis, track->top + y) - track->origin;
}

static inline void list_rows(const row_track *track, int position, int count, int *rows) {
    const int first = track->first_row, last = track->last_row;
    if (!track->span) {
        for (int i = 0, row = track->origin + position; i < count; i++, row++) rows[i] = RF_CLAMP(row, first, last);
        return;
    }
    for (int i = 0, y = position / track->span, tap = position % track->span; i < count; i++) {
        rows[i] = y < track->height ? RF_MIN(rf_start(track->axis, track->top + y) + tap, last) : last;
        if (++tap == track->span) y++, tap = 0;
    }
}

static void run_strip(const rf_feed *feed, const rf_across *job, const row_track *track, int position,
                      uint8_t *const *groups) {
    const rf_kernels *kernels = feed->reader.tile->kernels;
    const int count = RF_MIN(kernels->strip_rows, track->positions - position);
    int wanted[RF_MOST_STRIP_ROWS + 1];
    const uint8_t *rows[RF_MOST_STRIP_ROWS + 1];
    list_rows(track, position, kernels->strip_rows + 1, wanted);
    rf_feed_strip(feed, wanted, count, rows);
    kernels->across(job, rows, count, groups);
}

static void run_both_passes(rf_tile *tile, const rf_feed *feed, const rf_writer *writer) {
    const rf_kernels *kernels = tile->kernels;
    const rf_axis *down = feed->down ? &rf_identity : tile->down;
    const int width = (int)tile->target.width, height = (int)tile->target.height, planes = writer->planes;
    const int values = width * (int)tile->target.channels / planes, plane_values = RF_ROUND_UP(values, 16);
    rf_across job = {
        tile->across, tile->left, width, feed->layout, feed->left, feed->readable, planes > 1 ? plane_values : 0, NULL};
    if (kernels->plan_across) kernels->plan_across(&job, &tile->arena);

    /* The ring's pointers are listed twice over, so that any run of them is contiguous. */
    const int pairing = kernels->group_rows - 1, strip_groups = kernels->strip_rows >> pairing;
    const int ring_size = ((down->taps + 2 * pairing) >> pairing) + strip_groups - 1;
    const size_t pitch = (size_t)planes * plane_values * kernels->value_bytes;
    uint8_t **ring = rf_take(&tile->arena, 2 * (size_t)ring_size * sizeof *ring);
    uint8_t *groups = rf_take(&tile->arena, ring_size * pitch + RING_OVERREAD);
    if (rf_arena_full(&tile->arena)) return;
    for (int i = 0; i < ring_size; i++) ring[i] = ring[ring_size + i] = groups + i * pitch;
    tile->ran |= RF_RAN_ACROSS | RF_RAN_DOWN;

    const row_track track = track_rows(down, tile->top, height, kernels->group_rows);
    const bool spread = tile->target.padded;
    for (int y = 0, made = 0, next = 0; y < height; y++) {
        const int position = position_of_window(&track, y), first = position >> pairing;
        const rf_window window = rf_window_of(down, tile->top + y, position & pairing);
        for (; made << pairing < (first << pairing) + window.taps; made += strip_groups) {
            run_strip(feed, &job, &track, made << pairing, ring + next);
            next += strip_groups - (next + strip_groups >= ring_size ? ring_size : 0);
        }
        const int oldest = next - (made - first);
        const uint8_t *const *from = (const uint8_t *const *)ring + oldest + (oldest < 0 ? ring_size : 0);
        uint8_t *to = rf_begin_row(writer, y);
        for (int p = 0; p < planes; p++)
            kernels->down(to + p * writer->plane_pitch, from, (size_t)p * plane_values, (size_t)values, &window,
                          spread);
        rf_end_row(writer, y);
    }
}

static bool fits_writer(const rf_reader *reader, const rf_writer *writer) {
    const rf_layout *layout = &reader->layout;
    bool fits = !reader->slot_bytes && layout->step == writer->step && (size_t)reader->bytes == writer->bytes;
    for (int c = 0; layout->step > 1 && c < layout->channels; c++) fits = fits && layout->offset[c] == c;
    return fits;
}

void rf_filter_tile(rf_tile *tile) {
    const bool vertical_only = tile->across == &rf_identity;
    const bool vertical_first = vertical_only || (tile->vertical_first && tile->down != &rf_identity);
    rf_writer writer;
    rf_feed feed;
    rf_writer_init(&writer, tile, rf_wants_planes(&tile->target));

    const size_t before_feed = tile->arena.used;
    const int ran = tile->ran;
    rf_feed_init(&feed, tile, vertical_first ? tile->down : NULL);
    if (vertical_only && fits_writer(&feed.reader, &writer)) {
        for (int y = 0; y < tile->target.height && !rf_arena_full(&tile->arena); y++) {
            rf_feed_row(&feed, tile->top + y, rf_begin_row(&writer, y), writer.plane_pitch);
            rf_end_row(&writer, y);
        }
        return;
    }
    if (vertical_only && tile->down == &rf_identity) { /* only the layout changes */
        tile->arena.used = before_feed;
        tile->ran = ran;
        rf_feed_init(&feed, tile, NULL);
    }
    run_both_passes(tile, &feed, &writer);
}
