#include "feed.h"

enum {
    STAGED_BUDGET = 256 << 10,
    FETCHED_BYTES = 2048, /* of a row; by then the CPU has seen where reading goes */
    FIRST_FETCHED_ROWS = 8,
    FETCHED_OUTPUTS = 3 /* how far ahead of a vertical pass */
};

/* The images of a batch are not in the cache, and the CPU cannot foresee where a row begins. */
static void fetch_rows(const rf_feed *feed, int first, int end) {
    const rf_reader *reader = &feed->reader;
    const ptrdiff_t bytes = RF_MIN(reader->bytes, FETCHED_BYTES);
    for (int y = first; y < end; y++) {
        for (int p = 0; p < rf_planes(&reader->layout); p++) {
            const uint8_t *row = rf_row(&feed->columns, y) + rf_plane_offset(&reader->layout, p);
            for (ptrdiff_t at = 0; at < bytes; at += RF_LINE) __builtin_prefetch(row + at, 0, 2);
        }
    }
}

static int most_rows_under_a_strip(const rf_tile *tile) {
    int most = 0, last = tile->top + (int)tile->target.height - 1;
    for (int y = tile->top; y <= last; y++) {
        int rows = rf_end(tile->down, RF_MIN(y + tile->kernels->strip_rows - 1, last)) - rf_start(tile->down, y);
        most = RF_MAX(most, rows);
    }
    return most;
}

void rf_feed_init(rf_feed *feed, rf_tile *tile, const rf_axis *down) {
    const int left = rf_start(tile->across, tile->left);
    const int width = rf_end(tile->across, tile->left + (int)tile->target.width - 1) - left;
    *feed = (rf_feed){.left = left, .width = width, .down = down, .chunk = width};

    /* Staged rows serve a whole strip of windows, so their width must give way to their number. */
    const int staged_rows = down && !rf_reads_in_place(tile, width) ? most_rows_under_a_strip(tile) : 0;
    if (staged_rows) {
        int fit = STAGED_BUDGET / (staged_rows * (int)tile->source.channels) / RF_BLOCK * RF_BLOCK;
        feed->chunk = RF_MIN(RF_MAX(fit, RF_BLOCK), width);
    }
    rf_reader *reader = &feed->reader;
    rf_reader_init(reader, tile, feed->chunk, staged_rows);
    feed->layout = reader->layout;
    feed->columns = tile->source;
    feed->columns.origin += left * tile->source.pixel_stride + reader->lowest_channel;
    const int top = rf_start(tile->down, tile->top);
    const int end = rf_end(tile->down, tile->top + (int)tile->target.height - 1);
    if (top + 1 < end)
        feed->row_pitch =
            (ptrdiff_t)((uintptr_t)rf_row(&feed->columns, top + 1) - (uintptr_t)rf_row(&feed->columns, top));
    if (!reader->slot_bytes) fetch_rows(feed, top, RF_MIN(top + FIRST_FETCHED_ROWS, end));
    feed->readable = RF_MAX(staged_rows ? (ptrdiff_t)width * reader->layout.step : reader->bytes, RF_BLOCK);
    feed->slot_bytes = down ? rf_lay_out_slot(&feed->layout, feed->readable) : reader->slot_bytes;
    feed->slots = rf_take(&tile->arena, tile->kernels->strip_rows * feed->slot_bytes);
    if (!down) return;
    feed->window_rows = rf_take(&tile->arena, ((size_t)down->taps + 1) * sizeof *feed->window_rows);
    feed->staged = rf_take(&tile->arena, staged_rows * reader->slot_bytes);
    tile->ran |= RF_RAN_DOWN_FIRST;
}

static void filter_window_rows(const rf_feed *feed, int y, uint8_t *to, ptrdiff_t plane_pitch) {
    const rf_reader *reader = &feed->reader;
    const rf_window window = rf_window_of(feed->down, y, 0);
    feed->window_rows[window.taps] = feed->window_rows[window.taps - 1];
    for (int p = 0; p < rf_planes(&reader->layout); p++)
        reader->tile->kernels->down_first(to + p * plane_pitch, feed->window_rows, rf_plane_offset(&reader->layout, p),
                                          (size_t)reader->bytes, &window);
}

void rf_feed_row(const rf_feed *feed, int y, uint8_t *to, ptrdiff_t plane_pitch) {
    const int ahead = y + FETCHED_OUTPUTS;
    const rf_tile *tile = feed->reader.tile;
    if (ahead < tile->top + tile->target.height)
        fetch_rows(feed, RF_MAX(rf_end(feed->down, ahead - 1), rf_start(feed->down, ahead)), rf_end(feed->down, ahead));
    for (int t = 0, start = rf_start(feed->down, y), taps = rf_count(feed->down, y); t < taps; t++)
        feed->window_rows[t] = rf_read(&feed->reader, start + t, feed->left, NULL);
    filter_window_rows(feed, y, to, plane_pitch);
}

static void filter_staged(const rf_feed *feed, const int *wanted, int count, ptrdiff_t plane_pitch) {
    const rf_reader *reader = &feed->reader;
    const int first = rf_start(feed->down, wanted[0]), end = rf_end(feed->down, wanted[count - 1]);
    for (int next = 0; next < feed->width; next += feed->chunk) {
        /* The last chunk overlaps the one before, as the reader knows one width. */
        int x = RF_MIN(next, feed->width - feed->chunk);
        for (int y = first; y < end; y++)
            rf_read(reader, y, feed->left + x, feed->staged + (y - first) * reader->slot_bytes);
        for (int i = 0; i < count; i++) {
            for (int t = 0, start = rf_start(feed->down, wanted[i]) - first; t < rf_count(feed->down, wanted[i]); t++)
                feed->window_rows[t] = feed->staged + (start + t) * reader->slot_bytes;
            filter_window_rows(feed, wanted[i], feed->slots + i * feed->slot_bytes + x * feed->layout.step,
                               plane_pitch);
        }
    }
}

void rf_feed_strip(const rf_feed *feed, const int *wanted, int count, int strip, const uint8_t **rows) {
    if (!feed->slot_bytes) {
        for (int i = 0; i <= strip; i++) rows[i] = rf_row(&feed->columns, wanted[i]);
        return;
    }
    for (int i = 0; i < strip; i++) rows[i] = feed->slots + i * feed->slot_bytes;
    rows[strip] = feed->slots;
    const ptrdiff_t plane_pitch = (ptrdiff_t)feed->slot_bytes / rf_planes(&feed->layout);
    if (!feed->down)
        for (int i = 0; i < count; i++)
            rf_read(&feed->reader, wanted[i], feed->left, feed->slots + i * feed->slot_bytes);
    else if (feed->reader.slot_bytes)
        filter_staged(feed, wanted, count, plane_pitch);
    else
        for (int i = 0; i < count; i++) rf_feed_row(feed, wanted[i], feed->slots + i * feed->slot_bytes, plane_pitch);
}
