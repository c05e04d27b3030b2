/* Nearest neighbour: one shuffle of each row that is picked. */
#include "shuffle.h"
#include "writer.h"

void rf_pick_tile(rf_tile *tile) {
    const rf_view *source = &tile->source;
    const int height = (int)tile->target.height;
    const bool planar = rf_wants_planes(&tile->target) || rf_wants_planes(source);
    const int step = planar ? 1 : (int)source->channels;
    const size_t bytes = (size_t)(tile->target.width * step * source->item);
    rf_writer writer;
    rf_writer_init(&writer, tile, rf_plain_layout(tile, step));
    const int32_t *picks = tile->across->start ? tile->across->start + tile->left : NULL;
    const ptrdiff_t skip = picks ? 0 : tile->left * source->pixel_stride;
    rf_gather gather = {(int)tile->target.width, step, (int)source->item, source->pixel_stride,
                        source->channel_stride,  picks};
    const rf_shuffle shuffle = rf_plan_shuffle(&gather, &tile->arena);
    if (rf_arena_full(&tile->arena)) return;
    tile->ran |= RF_RAN_SHUFFLE;

    for (int y = 0, end; y < height; y = end) {
        /* A row that repeats the one before is copied from it. */
        int firsts[RF_SHUFFLE_ROWS + 1], count = 0;
        for (end = y; end < RF_MIN(height, y + writer.batch); end++) {
            if (end > y && rf_start(tile->down, tile->top + end) == rf_start(tile->down, tile->top + end - 1)) continue;
            if (count == RF_SHUFFLE_ROWS) break;
            firsts[count++] = end;
        }
        firsts[count] = end;
        const rf_view rows = rf_writer_rows(&writer, y);
        for (int p = 0; p < rf_planes(&writer.layout); p++) {
            const uint8_t *from[RF_SHUFFLE_ROWS];
            uint8_t *to[RF_SHUFFLE_ROWS];
            for (int i = 0; i < count; i++) {
                from[i] =
                    rf_row(source, rf_start(tile->down, tile->top + firsts[i])) + skip + p * source->channel_stride;
                to[i] = rf_row(&rows, firsts[i]) + p * rows.channel_stride;
            }
            tile->kernels->shuffle(&shuffle, to, from, count);
            for (int i = 0; i < count; i++)
                for (int again = firsts[i] + 1; again < firsts[i + 1]; again++)
                    memcpy(rf_row(&rows, again) + p * rows.channel_stride, to[i], bytes);
        }
        rf_write(&writer, &rows, y, end - y);
    }
}
