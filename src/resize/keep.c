/* A tile whose columns keep their places: the writer takes source rows as they lie, or after the vertical pass. */
#include "feed.h"
#include "writer.h"

/* Whether the writer can take the source's layout. */
static bool has_whole_rows(const rf_tile *tile) {
    const rf_view *source = &tile->source;
    const bool dense_pixels =
        source->pixel_stride == source->channels && (source->channel_stride == 1 || source->channel_stride == -1);
    return (source->pixel_stride == 1 || source->padded || dense_pixels) &&
           rf_reads_in_place(tile, (int)tile->target.width);
}

bool rf_keeps_columns(const rf_tile *tile) {
    return tile->across == &rf_identity && (tile->down == &rf_identity || has_whole_rows(tile));
}

void rf_keep_tile(rf_tile *tile) {
    const bool filters = tile->down != &rf_identity, in_place = has_whole_rows(tile);
    const int height = (int)tile->target.height;
    rf_feed feed;
    rf_reader *reader = &feed.reader;
    if (filters)
        rf_feed_init(&feed, tile, tile->down);
    else
        rf_reader_init(reader, tile, (int)tile->target.width, !in_place);
    rf_writer writer;
    rf_writer_init(&writer, tile, reader->layout);
    if (rf_arena_full(&tile->arena)) return;
    if (!filters) tile->ran |= RF_RAN_SHUFFLE;

    rf_view source = rf_view_at(&tile->source, 0, (rf_rect){tile->top, tile->left, height, (int)tile->target.width});
    source.origin += reader->lowest_channel;
    for (int first = 0; first < height; first += writer.batch) {
        const int count = RF_MIN(height - first, writer.batch);
        const rf_view rows = in_place && !filters ? source : rf_writer_rows(&writer, first);
        for (int y = first; (filters || !in_place) && y < first + count; y++) {
            if (filters)
                rf_feed_row(&feed, tile->top + y, rf_row(&rows, y), rows.channel_stride);
            else
                rf_reader_fill(reader, rf_row(&source, y), rf_row(&rows, y), rows.channel_stride);
        }
        rf_write(&writer, &rows, first, count);
    }
}
