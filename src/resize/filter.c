/* The two passes of a tile:  feed -> across -> ring of row groups -> down -> writer.
 * A pass that is skipped, or that the feed has done, is the identity, so there is one way through. */
#include "feed.h"
#include "writer.h"

enum { CACHED_BYTES = 768 << 10 };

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
    /* A prefetch guesses at even spacing, and so would fetch many rows of wide gaps. */
    if (rows[count - 1] - rows[0] > 2 * count) rows[count - 1] = rows[0];
}

static void run_strip(const rf_feed *feed, const rf_across *job, const row_track *track, int position,
                      uint8_t *const *groups) {
    const int count = RF_MIN(job->strip_rows, track->positions - position);
    int wanted[RF_MOST_STRIP_ROWS + 1];
    const uint8_t *rows[RF_MOST_STRIP_ROWS + 1];
    list_rows(track, position, job->strip_rows + 1, wanted);
    rf_feed_strip(feed, wanted, count, job->strip_rows, rows);
    job->run(job, rows, count, groups);
}

static void run_both_passes(rf_tile *tile, const rf_feed *feed, const rf_writer *writer) {
    const rf_kernels *kernels = tile->kernels;
    const rf_axis *down = feed->down ? &rf_identity : tile->down;
    const int width = (int)tile->target.width, height = (int)tile->target.height, planes = writer->planes;
    const int values = width * (int)tile->target.channels / planes, plane_values = RF_ROUND_UP(values, 16);
    rf_across job = {
        .axis = tile->across,
        .first = tile->left,
        .count = width,
        .source = feed->layout,
        .origin = feed->left,
        .readable = feed->readable,
        .plane_values = planes > 1 ? plane_values : 0,
        .streams = !feed->slot_bytes && tile->source.height * tile->source.width * tile->source.channels > CACHED_BYTES,
        .down_axis = down,
        .spread = tile->target.padded,
        .strip_rows = kernels->strip_rows,
        .group_rows = kernels->group_rows,
        .run = kernels->across,
        .down = kernels->down,
    };
    if (kernels->plan_across) kernels->plan_across(&job, &tile->arena);

    /* The ring's pointers are listed twice over, so that any run of them is contiguous. */
    const int pairing = job.group_rows - 1, strip_groups = job.strip_rows >> pairing;
    const int ring_size = ((down->taps + 2 * pairing) >> pairing) + strip_groups - 1;
    const size_t pitch = (size_t)planes * plane_values * kernels->value_bytes;
    uint8_t **ring = rf_take(&tile->arena, 2 * (size_t)ring_size * sizeof *ring);
    uint8_t *groups = rf_take(&tile->arena, ring_size * pitch + RF_GROUP_OVERREAD);
    if (rf_arena_full(&tile->arena)) return;
    for (int i = 0; i < ring_size; i++) ring[i] = ring[ring_size + i] = groups + i * pitch;
    tile->ran |= RF_RAN_ACROSS | RF_RAN_DOWN | (job.run != kernels->across ? RF_RAN_DIRECT : 0) |
                 (job.down != kernels->down ? RF_RAN_INTERPOLATE : 0);

    const row_track track = track_rows(down, tile->top, height, job.group_rows);
    rf_down pass = {
        .axis = down,
        .y = tile->top,
        .ready = ring_size << pairing,
        .span = track.span,
        .origin = (track.span ? tile->top * track.span : track.origin) - (ring_size << pairing),
        .target = rf_writer_rows(writer),
        .top = tile->top,
        .planes = planes,
        .values = (size_t)values,
        .plane_values = (size_t)plane_values,
        .spread = job.spread,
    };
    const int end = tile->top + height;
    for (int position = 0, next = 0; pass.y < end; position += job.strip_rows) {
        run_strip(feed, &job, &track, position, ring + next);
        next += strip_groups - (next + strip_groups >= ring_size ? ring_size : 0);
        pass.groups = (const uint8_t *const *)ring + next;
        pass.origin += job.strip_rows;
        /* The writer's buffer holds one row; the target itself can take them all. */
        for (int y = pass.y; y < end; y++) {
            pass.end = writer->stages ? y + 1 : end;
            job.down(&pass);
            if (!writer->stages || pass.y == y) break;
            rf_end_row(writer, y - tile->top);
        }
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
