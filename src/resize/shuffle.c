#include "shuffle.h"

#include <stdlib.h>

typedef uint8_t block __attribute__((vector_size(RF_BLOCK)));

/* `length` bytes of the result, from places `mask` within `span` bytes of the source. */
typedef struct {
    block mask;
    int length, span;
} piece;

typedef struct {
    rf_shuffle_step *next;
    ptrdiff_t last_block; /* the highest offset from which a whole block may be read */
    ptrdiff_t low, end;   /* of what the open step reads */
    int to, length;
} builder;

/* Until its step ends, a mask holds the offsets in the row, modulo 256. */
static inline void end_step(builder *b) {
    rf_shuffle_step *step = b->next++;
    step->from = RF_MIN(b->low, b->last_block);
    step->to = b->to;
    step->length = b->length;
    b->to += b->length;
    b->length = 0;
}

static inline void add_piece(builder *b, const piece *p, ptrdiff_t offset) {
    const ptrdiff_t low = RF_MIN(b->low, offset), end = RF_MAX(b->end, offset + p->span);
    if (b->length && (b->length + p->length > RF_BLOCK || end - low > RF_BLOCK)) end_step(b);
    b->low = b->length ? low : offset;
    b->end = b->length ? end : offset + p->span;
    /* The excess lands on the step's other fields, which are set afterwards. */
    const block mask = p->mask + (uint8_t)offset;
    memcpy((uint8_t *)b->next + b->length, &mask, sizeof mask);
    b->length += p->length;
}

_Static_assert(offsetof(rf_shuffle_step, mask) == 0 && sizeof(rf_shuffle_step) >= 2 * RF_BLOCK, "see add_piece");

static inline ptrdiff_t pixel_offset(const rf_gather *g, int x) {
    return (g->picks ? g->picks[x] : x) * g->pixel_stride;
}

rf_shuffle rf_plan_shuffle(const rf_gather *g, rf_arena *arena) {
    ptrdiff_t spread = (g->channels - 1) * g->channel_stride;
    bool compact = llabs(spread) + g->item <= RF_BLOCK && g->channels * g->item <= RF_BLOCK;
    size_t steps_per_pixel = compact ? 1 : (size_t)g->channels * RF_DIVIDE_UP(g->item, RF_BLOCK);
    rf_shuffle_step *steps = rf_take(arena, (size_t)g->pixels * steps_per_pixel * sizeof *steps);
    if (!steps) return (rf_shuffle){0};

    ptrdiff_t first = pixel_offset(g, 0), last = pixel_offset(g, g->pixels - 1);
    ptrdiff_t begin = RF_MIN(first, last) + RF_MIN(spread, 0), end = RF_MAX(first, last) + RF_MAX(spread, 0) + g->item;
    builder b = {.next = steps, .last_block = RF_MAX(end - RF_BLOCK, begin)};
    piece p = {{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}, 0, 0};
    if (compact) {
        const ptrdiff_t lowest = RF_MIN(spread, 0);
        for (int c = 0; c < g->channels; c++)
            for (int k = 0; k < g->item; k++) p.mask[p.length++] = (uint8_t)(c * g->channel_stride + k - lowest);
        p.span = (int)llabs(spread) + g->item;
        for (int x = 0; x < g->pixels; x++) add_piece(&b, &p, pixel_offset(g, x) + lowest);
    }
    for (int x = 0; !compact && x < g->pixels; x++) {
        for (int c = 0; c < g->channels; c++) {
            for (int k = 0; k < g->item; k += RF_BLOCK) {
                p.length = p.span = RF_MIN(g->item - k, RF_BLOCK);
                add_piece(&b, &p, pixel_offset(g, x) + c * g->channel_stride + k);
            }
        }
    }
    end_step(&b);
    for (rf_shuffle_step *step = steps; step < b.next; step++) {
        block mask;
        memcpy(&mask, step->mask, sizeof mask);
        mask -= (uint8_t)step->from;
        memcpy(step->mask, &mask, sizeof mask);
    }

    int count = (int)(b.next - steps), whole = end - begin < RF_BLOCK ? 0 : count;
    while (whole && steps[whole - 1].to + RF_BLOCK > b.to) whole--;
    return (rf_shuffle){steps, count, whole};
}
