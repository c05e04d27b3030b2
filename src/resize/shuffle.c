#include "shuffle.h"

#include <stdlib.h>

typedef struct {
    rf_shuffle_step *next;
    ptrdiff_t last_block; /* the highest offset from which a whole block may be read */
    ptrdiff_t offsets[RF_BLOCK], low, high;
    int to, length;
} builder;

static inline void end_step(builder *b) {
    rf_shuffle_step *step = b->next++;
    *step = (rf_shuffle_step){.from = RF_MIN(b->low, b->last_block), .to = b->to, .length = b->length};
    for (int k = 0; k < b->length; k++) step->mask[k] = (uint8_t)(b->offsets[k] - step->from);
    b->to += b->length;
    b->length = 0;
}

static inline void add_byte(builder *b, ptrdiff_t offset) {
    if (b->length == RF_BLOCK || (b->length && RF_MAX(b->high, offset) - RF_MIN(b->low, offset) >= RF_BLOCK))
        end_step(b);
    b->low = b->length ? RF_MIN(b->low, offset) : offset;
    b->high = b->length ? RF_MAX(b->high, offset) : offset;
    b->offsets[b->length++] = offset;
}

static inline ptrdiff_t pixel_offset(const rf_gather *g, int x) {
    return (g->picks ? g->picks[x] : x) * g->pixel_stride;
}

rf_shuffle rf_plan_shuffle(const rf_gather *g, rf_arena *arena) {
    ptrdiff_t spread = (g->channels - 1) * g->channel_stride;
    /* A step may end inside a pixel, but then the next one finishes that pixel. */
    bool compact = llabs(spread) + g->item <= RF_BLOCK && g->channels * g->item <= RF_BLOCK;
    size_t steps_per_pixel = compact ? 1 : (size_t)g->channels * RF_DIVIDE_UP(g->item, RF_BLOCK);
    rf_shuffle_step *steps = rf_take(arena, (size_t)g->pixels * steps_per_pixel * sizeof *steps);
    if (!steps) return (rf_shuffle){0};

    ptrdiff_t first = pixel_offset(g, 0), last = pixel_offset(g, g->pixels - 1);
    ptrdiff_t begin = RF_MIN(first, last) + RF_MIN(spread, 0), end = RF_MAX(first, last) + RF_MAX(spread, 0) + g->item;
    builder b = {.next = steps, .last_block = RF_MAX(end - RF_BLOCK, begin)};
    for (int x = 0; x < g->pixels; x++)
        for (int c = 0; c < g->channels; c++)
            for (int k = 0; k < g->item; k++) add_byte(&b, pixel_offset(g, x) + c * g->channel_stride + k);
    end_step(&b);

    int count = (int)(b.next - steps), whole = end - begin < RF_BLOCK ? 0 : count;
    while (whole && steps[whole - 1].to + RF_BLOCK > b.to) whole--;
    return (rf_shuffle){steps, count, whole};
}
