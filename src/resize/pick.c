/* Nearest neighbour: one shuffle of each row that is picked. */
#include "shuffle.h"
#include "writer.h"

void rf_pick_tile(rf_tile *tile) {
    const rf_view *source = &tile->source;
    const int height = (int)tile->target.height;
    rf_writer writer;
    rf_writer_init(&writer, tile, rf_wants_planes(&tile->target) || rf_wants_planes(source));
    const int32_t *picks = tile->across->start ? tile->across->start + tile->left : NULL;
    const ptrdiff_t skip = picks ? 0 : tile->left * source->pixel_stride;
    rf_gather gather = {(int)tile->target.width, writer.step, (int)source->item, source->pixel_stride,
                        source->channel_stride,  picks};
    const rf_shuffle shuffle = rf_plan_shuffle(&gather, &tile->arena);
    if (rf_arena_full(&tile->arena)) return;
    tile->ran |= RF_RAN_SHUFFLE;

    /* The writer's buffer holds one row; the target itself can take several at once. */
    const int batch = writer.stages ? 1 : RF_SHUFFLE_ROWS;
    for (int y = 0, end; y < height; y = end) {
        int firsts[RF_SHUFFLE_ROWS + 1], count = 0;
        for (end = y; end < height; end++) {
            if (end > y && rf_start(tile->down, tile->top + end) == rf_start(tile->down, tile->top + end - 1) &&
                !writer.stages)
                continue;
            if (count == batch) break;
            firsts[count++] = end;
        }
        firsts[count] = end;
        for (int p = 0; p < writer.planes; p++) {
            const uint8_t *from[RF_SHUFFLE_ROWS];
            uint8_t *to[RF_SHUFFLE_ROWS];
            for (int i = 0; i < count; i++) {
                from[i] =
                    rf_row(source, rf_start(tile->down, tile->top + firsts[i])) + skip + p * source->channel_stride;
                to[i] = rf_begin_row(&writer, firsts[i]) + p * writer.plane_pitch;
            }
            tile->kernels->shuffle(&shuffle, to, from, count);
            for (int i = 0; i < count; i++)
                for (int again = firsts[i] + 1; again < firsts[i + 1]; again++)
                    memcpy(rf_begin_row(&writer, again) + p * writer.plane_pitch, to[i], writer.bytes);
        }
        rf_end_row(&writer, y);
    }
}
