/* The two passes of a tile:  feed -> across -> ring of row groups -> down -> writer.
 * A pass that is skipped, or that the feed has done, is the identity, so there is one way through. */
#include "feed.h"
#include "track.h"
#include "writer.h"

static void run_strip(const rf_feed *feed, const rf_across *job, const rf_track *track, uint8_t *const *groups) {
    const uint8_t *rows[RF_MOST_STRIP_ROWS + 1];
    const int count = RF_MIN(job->strip_rows, track->positions - track->fed);
    if (!feed->slot_bytes && rf_track_is_plain(track, job->strip_rows + 1)) {
        rf_feed_in_order(feed, track->origin + track->fed, job->strip_rows + 1, rows);
    } else {
        int wanted[RF_MOST_STRIP_ROWS + 1];
        rf_track_rows(track, job->strip_rows + 1, wanted);
        rf_feed_strip(feed, wanted, count, job->strip_rows, rows);
    }
    job->run(job, rows, count, groups);
}

/* Makes every output whose rows are in the ring. */
static void run_down(const rf_across *job, rf_track *track, const uint8_t *const *ring, int ring_rows,
                     const rf_writer *writer) {
    rf_down_row rows[RF_MOST_BATCH_ROWS];
    for (int count = writer->batch; count == writer->batch;) {
        const int first = track->made;
        const rf_view batch = rf_writer_rows(writer, first);
        count = rf_track_outputs(track, ring, ring_rows, &batch, rows, writer->batch);
        if (!count) return;
        job->down(job->then, rows, count);
        rf_write(writer, &batch, first, count);
    }
}

static void run_both_passes(rf_tile *tile, const rf_feed *feed, const rf_writer *writer) {
    const rf_kernels *kernels = tile->kernels;
    const rf_axis *down = feed->down ? &rf_identity : tile->down;
    const int width = (int)tile->target.width, height = (int)tile->target.height;
    const int planes = rf_planes(&writer->layout);
    const int values = width * (int)tile->target.channels / planes, plane_values = RF_ROUND_UP(values, 16);
    const rf_down pass = {down,
                          planes,
                          rf_writer_rows(writer, 0).channel_stride,
                          (size_t)values,
                          (size_t)plane_values,
                          writer->layout.step > tile->target.channels};
    rf_across job = {
        .axis = tile->across,
        .first = tile->left,
        .count = width,
        .source = feed->layout,
        .origin = feed->left,
        .readable = feed->readable,
        .plane_values = planes > 1 ? plane_values : 0,
        .image_bytes = feed->slot_bytes ? 0 : tile->source.height * tile->source.width * tile->source.channels,
        .row_pitch = feed->slot_bytes ? 0 : feed->row_pitch,
        .then = &pass,
        .strip_rows = kernels->strip_rows,
        .group_rows = kernels->group_rows,
        .run = kernels->across,
        .down = kernels->down,
    };
    if (kernels->plan_across) kernels->plan_across(&job, &tile->arena);

    /* The ring's pointers are listed twice over, so that any run of them is contiguous. */
    const int pairing = job.group_rows - 1, strip_groups = job.strip_rows >> pairing;
    const int ring_size = ((down->taps + 2 * pairing) >> pairing) + strip_groups - 1;
    const size_t pitch = (size_t)planes * plane_values * kernels->value_bytes + RF_LINE;
    uint8_t **ring = rf_take(&tile->arena, 2 * (size_t)ring_size * sizeof *ring);
    uint8_t *groups = rf_take(&tile->arena, ring_size * pitch + RF_GROUP_OVERREAD);
    if (rf_arena_full(&tile->arena)) return;
    for (int i = 0; i < ring_size; i++) ring[i] = ring[ring_size + i] = groups + i * pitch;
    tile->ran |= RF_RAN_ACROSS | RF_RAN_DOWN | job.ran;

    rf_track track = rf_track_begin(down, tile->top, height, job.group_rows);
    for (int next = 0; track.made < height;) {
        run_strip(feed, &job, &track, ring + next);
        track.fed += job.strip_rows;
        next += strip_groups - (next + strip_groups >= ring_size ? ring_size : 0);
        run_down(&job, &track, (const uint8_t *const *)ring + next, ring_size << pairing, writer);
    }
}

/* The passes keep pixels as pixels and planes as planes, which beats changing the layout as they go. On the way to
 * planes, a spare byte is worth its work where it lets the interpolating kernels take the job. */
static int step_of_results(const rf_tile *tile, const rf_feed *feed) {
    if (feed->layout.step == 1) return 1;
    const bool keeps_spare =
        tile->source.padded && rf_wants_planes(&tile->target) && tile->across->interpolates && tile->down->interpolates;
    return (int)tile->target.channels + (tile->target.padded || keeps_spare);
}

void rf_filter_tile(rf_tile *tile) {
    const bool vertical_first = tile->down != &rf_identity && (tile->vertical_first || tile->across == &rf_identity);
    rf_feed feed;
    rf_writer writer;
    rf_feed_init(&feed, tile, vertical_first ? tile->down : NULL);
    rf_writer_init(&writer, tile, rf_plain_layout(tile, step_of_results(tile, &feed)));
    run_both_passes(tile, &feed, &writer);
}
