/* The scan is decoded in rounds, each shared among lanes. Only the first lane, the head, knows where a symbol begins.
 * The others start at a guess, and write nonsense until they fall into step, as Huffman decoders soon do. The head
 * runs on into the next lane's share until it stands exactly where that lane once stood. From there on that lane's
 * blocks are right, and it becomes the head. So a bad guess costs time, and never a pixel. */
#include "scan.h"

#include "huffman.h"
#include "layout.h"
#include "window.h"

enum {
    LANE_BLOCKS = 864,
    SHARE_BLOCKS = 540,                     /* that a lane is meant to get in a round */
    CLEARED_BLOCKS = 64,                    /* at a time, just ahead of a lane, so that its writes find them cached */
    BLOCKS_BEFORE = RF_MOST_MCU_BLOCKS + 1, /* for those that a lane takes over */
    BLOCKS_AHEAD = RF_MAX(RF_BURST_BLOCKS, 2 * RF_MOST_MCU_BLOCKS), /* that a burst or a break can write */
    OVERLAP_BITS = 768,                                             /* in which most lanes fall into step */
    LEAST_SHARE_BITS = 2048,
    EARLY_TRACES = 16, /* one for each burst; later ones come when a lane pauses anyway */
    MOST_TRACES = 48
};

/* Bits that are no code leave a "break": a period of empty blocks that begins with this in place of a DC value. */
enum {
    BREAK = 0x7000,
    AFTER_WHOLE_BLOCK = 1, /* which took no bits from a wall */
    AT_MARKER = 2
};

typedef struct {
    rf_lane lane;
    size_t end_bit;
    bool stuck;
    int16_t *first, *cleared_end; /* of its LANE_BLOCKS */
    int traced, tried;
    rf_place traces[MOST_TRACES];
} runner;

struct rf_scan {
    const rf_jpeg_kernels *kernels;
    int period, mcu_blocks, ran;
    int component_blocks[3];
    uint16_t dc[3];
    int restart_interval, until_restart;
    int mcus, wanted_mcus, read_mcus, mcus_before_round;
    size_t round_bits;

    int16_t *unread; /* the head's first block that was not handed out */
    runner *queue[RF_LANES];
    int queued;

    rf_scan_window window;
    runner runners[RF_LANES];
    rf_stream *stream;
    rf_component_tables *tables;
};

static int16_t *next_of(const runner *r) {
    return rf_next_coefficient(&r->lane.place);
}

static bool is_full(const runner *r) {
    return next_of(r) > r->first + (LANE_BLOCKS - BLOCKS_AHEAD) * RF_COEFFICIENTS;
}

static void start(runner *r, size_t bit) {
    r->lane.place = (rf_place){bit, RF_PERIOD_START, r->first - RF_COEFFICIENTS};
    r->cleared_end = r->first;
    r->stuck = false;
    r->traced = r->tried = 0;
}

static void clear_ahead(runner *r) {
    const ptrdiff_t block = (next_of(r) - r->first) / RF_COEFFICIENTS;
    if (r->cleared_end < r->first + (block + BLOCKS_AHEAD + CLEARED_BLOCKS / 2) * RF_COEFFICIENTS) {
        int16_t *end = r->first + RF_MIN(block + BLOCKS_AHEAD + CLEARED_BLOCKS, LANE_BLOCKS) * RF_COEFFICIENTS;
        memset(r->cleared_end, 0, (size_t)(end - r->cleared_end) * sizeof *end);
        r->cleared_end = end;
    }
    r->lane.write_limit = r->cleared_end - BLOCKS_AHEAD * RF_COEFFICIENTS;
}

static void write_break(const rf_scan *scan, runner *r) {
    rf_place *place = &r->lane.place;
    const size_t wall = rf_wall_at(&scan->window, place->bit), period = (size_t)scan->period * RF_COEFFICIENTS;
    const bool between_periods = place->index == RF_PERIOD_START, at_marker = wall != SIZE_MAX;
    place->origin += between_periods ? 0 : period;
    place->index = RF_PERIOD_START;
    *next_of(r) = BREAK | (between_periods && place->bit <= wall ? AFTER_WHOLE_BLOCK : 0) | (at_marker ? AT_MARKER : 0);
    place->origin += period;
    place->bit = at_marker ? wall + 8 * RF_WALL_BYTES : place->bit + 8;
    r->stuck = false;
}

/* Whether a lane can take steps towards `end_bit`. */
static bool make_ready(const rf_scan *scan, runner *r, size_t end_bit) {
    while (r->lane.place.bit < end_bit && !is_full(r)) {
        clear_ahead(r);
        r->lane.bit_limit = end_bit;
        if (!r->stuck) return true;
        write_break(scan, r);
    }
    return false;
}

/* Until the head is full or has done its share. */
static void run_all(rf_scan *scan) {
    for (runner *head = scan->queue[0]; make_ready(scan, head, head->end_bit);) {
        runner *ready[RF_LANES] = {head};
        rf_lane *lanes[RF_LANES] = {&head->lane};
        int count = 1;
        for (int i = 1; i < scan->queued; i++) {
            runner *r = scan->queue[i];
            if (!make_ready(scan, r, r->end_bit)) continue;
            if (r->traced < EARLY_TRACES) r->lane.bit_limit = 1;
            ready[count] = r;
            lanes[count++] = &r->lane;
        }
        scan->kernels->run_lanes(scan->stream, lanes, count);
        for (int i = 0; i < count; i++) {
            runner *r = ready[i];
            r->stuck = !r->lane.bit_limit;
            if (r->traced < MOST_TRACES) r->traces[r->traced++] = r->lane.place;
        }
    }
}

/* Moves the head by single steps, so that it passes no place at which another lane may have stood. */
static void creep(rf_scan *scan, size_t end_bit) {
    runner *head = scan->queue[0];
    while (make_ready(scan, head, end_bit)) {
        rf_lane *lane = &head->lane;
        rf_cursor at = rf_cursor_at(&lane->place);
        for (int step = 0; step < RF_BURST_STEPS && at.bit < lane->bit_limit; step++) {
            at.word = rf_peek(scan->stream->bytes, at.bit);
            rf_take_step(scan->stream, lane, &at);
        }
        rf_settle(scan->stream, &lane->place, &at);
        head->stuck = !lane->bit_limit;
    }
}

/* Copies the head's unread coefficients, which are at most an MCU's, so that they end before `end`. */
static void move_unread(rf_scan *scan, int16_t *end) {
    const size_t count = (size_t)(next_of(scan->queue[0]) - scan->unread);
    scan->unread = memmove(end - count, scan->unread, count * sizeof *end);
}

static void empty_head(rf_scan *scan) {
    runner *head = scan->queue[0];
    int16_t *next = head->first + (next_of(head) - scan->unread);
    move_unread(scan, next);
    head->lane.place.origin = next - head->lane.place.index - 1;
    head->cleared_end = next;
}

static void dequeue(rf_scan *scan, int position) {
    scan->queued--;
    for (int i = position; i < scan->queued; i++) scan->queue[i] = scan->queue[i + 1];
}

static void meet_next_lane(rf_scan *scan) {
    runner *head = scan->queue[0], *next = scan->queue[1];
    const rf_place *here = &head->lane.place;
    for (; next->tried < next->traced; next->tried++) {
        const rf_place *trace = next->traces + next->tried;
        if (here->bit < trace->bit) {
            creep(scan, trace->bit);
            return;
        }
        if (here->bit == trace->bit && here->index == trace->index) {
            move_unread(scan, rf_next_coefficient(trace));
            dequeue(scan, 0);
            scan->ran |= RF_RAN_LANES;
            return;
        }
    }
    head->end_bit = next->end_bit;
    dequeue(scan, 1);
}

/* The bits to decode next: as many as fill the lanes well, and no more than seem to be wanted. */
static size_t plan_round(const rf_scan *scan, size_t bit) {
    const rf_scan_window *window = &scan->window;
    const double bits_left = 8.0 * ((double)(window->end - window->next) + (double)window->filled) - (double)bit;
    const double usual_mcu = bits_left / (scan->mcus - scan->read_mcus + 1);
    const int recent_mcus = scan->read_mcus - scan->mcus_before_round;
    const double recent_mcu = recent_mcus ? (double)scan->round_bits / recent_mcus : usual_mcu;
    const double fitting = RF_CLAMP(recent_mcu * RF_LANES * SHARE_BLOCKS / scan->mcu_blocks,
                                    RF_LANES * LEAST_SHARE_BITS, 8 * RF_WINDOW_BYTES);
    const double wanted = usual_mcu * (scan->wanted_mcus - scan->read_mcus + 1) + LEAST_SHARE_BITS / 2;
    return (size_t)(wanted / (double)(1 + (int64_t)(wanted / fitting)));
}

/* False if no data is left. */
static bool begin_round(rf_scan *scan) {
    runner *head = scan->queue[0];
    rf_place *place = &head->lane.place;
    const size_t planned = plan_round(scan, place->bit);
    /* The head may stand in a wall, whose start must stay. */
    const size_t byte = RF_MIN(place->bit / 8, scan->window.filled), done = byte - RF_MIN(byte, RF_WALL_BYTES);
    place->bit -= 8 * done;
    const size_t safe_bit = rf_window_slide(&scan->window, scan->kernels, done, (place->bit + planned) / 8 + 1);
    if (place->bit >= safe_bit) return false;
    const size_t bits = RF_MIN(planned, safe_bit - place->bit), lanes = RF_CLAMP(bits / LEAST_SHARE_BITS, 1, RF_LANES);
    const size_t share = (bits - RF_MIN(bits, OVERLAP_BITS)) / lanes;
    scan->round_bits = bits;
    scan->mcus_before_round = scan->read_mcus;
    empty_head(scan);
    for (runner *r = scan->runners; (size_t)scan->queued < lanes; r++) {
        if (r == head) continue;
        start(r, place->bit + (size_t)scan->queued * share);
        scan->queue[scan->queued - 1]->end_bit = r->lane.place.bit + OVERLAP_BITS;
        scan->queue[scan->queued++] = r;
    }
    scan->queue[scan->queued - 1]->end_bit = place->bit + bits;
    return true;
}

/* Decodes until `blocks` are unread, and the next one has begun: only that shows that the last has ended well.
 * Returns how many such blocks there are, or 0 if the data ends first. */
static int provide(rf_scan *scan, int blocks) {
    for (;;) {
        runner *head = scan->queue[0];
        const ptrdiff_t unread = next_of(head) - scan->unread;
        if (unread > blocks * RF_COEFFICIENTS) return (int)((unread - 1) / RF_COEFFICIENTS);
        if (is_full(head))
            empty_head(scan);
        else if (head->lane.place.bit < head->end_bit)
            run_all(scan);
        else if (scan->queued > 1)
            meet_next_lane(scan);
        else if (!begin_round(scan))
            return 0;
    }
}

static bool is_break(int value, int kind) {
    return (value & ~(AFTER_WHOLE_BLOCK | AT_MARKER)) == BREAK && value & kind;
}

/* Whatever stands between an interval's last MCU and its marker is ignored. */
static bool restart(rf_scan *scan) {
    for (; provide(scan, scan->period); scan->unread += RF_COEFFICIENTS) {
        if (!is_break(*scan->unread, AT_MARKER)) continue;
        scan->unread += scan->period * RF_COEFFICIENTS;
        scan->until_restart = scan->restart_interval;
        memset(scan->dc, 0, sizeof scan->dc);
        return true;
    }
    return false;
}

/* Zero for a marked DC difference. */
static unsigned beyond_dc(int16_t value) {
    return (uint16_t)(value - RF_DC_MARK + (1 << RF_LONGEST_VALUE)) >> (RF_LONGEST_VALUE + 1);
}

static inline unsigned sum_component(uint16_t *dc, int16_t *blocks, int length, int stride, const int together) {
    unsigned wrong = 0, sum = *dc;
    for (int mcu = 0; mcu < length; mcu += stride) {
        for (int i = 0; i < together; i++) {
            int16_t *value = blocks + mcu + i * RF_COEFFICIENTS;
            wrong |= beyond_dc(*value);
            *value = (int16_t)(sum += (unsigned)(*value - RF_DC_MARK));
        }
    }
    *dc = (uint16_t)sum;
    return wrong;
}

/* Turns differences into values. False if a block did not begin with one, or the last did not end well. */
static bool sum_dc(rf_scan *scan, int16_t *blocks, int mcus) {
    const int stride = scan->mcu_blocks * RF_COEFFICIENTS, length = mcus * stride;
    const int16_t *const end = blocks + length;
    unsigned wrong = 0;
    for (int c = 0; c < 3; blocks += scan->component_blocks[c++] * RF_COEFFICIENTS) {
        switch (scan->component_blocks[c]) {
            case 1: wrong |= sum_component(scan->dc + c, blocks, length, stride, 1); break;
            case 2: wrong |= sum_component(scan->dc + c, blocks, length, stride, 2); break;
            case 4: wrong |= sum_component(scan->dc + c, blocks, length, stride, 4);
        }
    }
    return !wrong && (!beyond_dc(*end) || is_break(*end, AFTER_WHOLE_BLOCK));
}

const int16_t *rf_scan_read(rf_scan *scan, int *count) {
    if (!scan->until_restart && !restart(scan)) return NULL;
    const int provided = provide(scan, scan->mcu_blocks) / scan->mcu_blocks;
    *count = RF_MIN(RF_MIN(*count, provided), scan->until_restart);
    int16_t *blocks = scan->unread;
    if (!provided || !sum_dc(scan, blocks, *count)) return NULL;
    scan->unread += *count * scan->mcu_blocks * RF_COEFFICIENTS;
    scan->until_restart -= *count;
    scan->read_mcus += *count;
    return blocks;
}

rf_scan *rf_scan_take(rf_arena *arena) {
    rf_scan *scan = rf_take(arena, sizeof *scan);
    rf_stream *stream = rf_take(arena, sizeof *stream);
    rf_component_tables *tables = rf_take(arena, 3 * sizeof *tables);
    for (int i = 0; i < RF_LANES; i++) {
        int16_t *blocks = rf_take(arena, (BLOCKS_BEFORE + LANE_BLOCKS) * RF_COEFFICIENTS * sizeof *blocks);
        if (blocks) scan->runners[i].first = blocks + BLOCKS_BEFORE * RF_COEFFICIENTS;
    }
    if (rf_arena_full(arena)) return NULL;
    scan->stream = stream;
    scan->tables = tables;
    return scan;
}

void rf_scan_begin(rf_scan *scan, const rf_jpeg *jpeg, const rf_jpeg_kernels *kernels, int wanted_mcus) {
    const rf_jpeg_layout layout = rf_layout_of(jpeg);
    memset(scan, 0, offsetof(rf_scan, window));
    scan->kernels = kernels;
    scan->ran = RF_RAN_HUFFMAN;
    for (int c = 0; c < jpeg->channels; c++)
        scan->component_blocks[c] = jpeg->components[c].across * jpeg->components[c].down;
    scan->mcu_blocks = layout.blocks;
    scan->mcus = layout.rows * layout.columns;
    scan->wanted_mcus = wanted_mcus;
    scan->until_restart = scan->restart_interval = jpeg->restart_interval ? jpeg->restart_interval : scan->mcus;
    scan->period = rf_build_tables(scan->stream, scan->tables, jpeg);
    rf_window_begin(&scan->window, jpeg, scan->stream);
    runner *head = scan->queue[scan->queued++] = scan->runners;
    start(head, 0);
    head->end_bit = 0;
    scan->unread = head->first;
}

int rf_scan_ran(const rf_scan *scan) {
    return scan->ran;
}
