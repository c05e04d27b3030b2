/* rf_write_patches on random nests of loops, against a plain walk through them. */
#include <stdlib.h>
#include <string.h>

#include "conversions.h"

enum { MOST_VALUES = 40000 };

/* Gives the loops steps as a dense array has them, but perhaps with gaps. Returns the length that they reach. */
static int64_t lay_out(rf_loop *loops, const int *order, int depth, bool in_source, int channel_loop) {
    int64_t step = 1, reach = 1;
    for (int i = depth - 1; i >= 0; i--) {
        rf_loop *loop = loops + order[i];
        if (in_source && order[i] != channel_loop && check_one_in(8)) continue; /* it repeats */
        if (check_one_in(8)) step += check_between(1, 3);
        *(in_source ? &loop->source_step : &loop->target_step) = step;
        reach += (loop->count - 1) * step;
        step *= loop->count;
    }
    return reach;
}

static void walk(const rf_patches_request *request, const conversion *drawn, int level, int channel,
                 const uint8_t *from, uint8_t *to) {
    if (level == request->depth) {
        memcpy(to, drawn->table + 256 * channel + *from, (size_t)drawn->item);
        return;
    }
    const rf_loop *loop = request->loops + level;
    for (int turn = 0; turn < loop->count; turn++)
        walk(request, drawn, level + 1, level == request->channel_loop ? turn : channel,
             from + turn * loop->source_step, to + turn * loop->target_step * drawn->item);
}

static void check_case(void) {
    rf_patches_request request = {.depth = check_between(0, check_one_in(8) ? RF_MOST_LOOPS : 5)};
    const int depth = request.depth;
    request.channel_loop = check_one_in(3) ? depth - 1 : check_between(-1, depth - 1);
    int order[RF_MOST_LOOPS], channels = 1;
    for (int i = depth - 1, values = 1; i >= 0; values *= (int)request.loops[i--].count) {
        const int wanted = i == request.channel_loop ? CONVERSION_MOST_CHANNELS : check_one_in(8) ? 700 : 20;
        request.loops[i].count = check_between(1, wanted * values < MOST_VALUES ? wanted
                                                  : values < MOST_VALUES        ? 2
                                                                                : 1);
        if (i == request.channel_loop) channels = (int)request.loops[i].count;
        order[i] = i;
    }
    const int64_t places = lay_out(request.loops, order, depth, false, request.channel_loop);
    for (int swaps = depth ? check_between(0, 2) : 0; swaps; swaps--) {
        const int a = check_between(0, depth - 1);
        const int b = check_between(0, depth - 1), other = order[a];
        order[a] = order[b];
        order[b] = other;
    }
    guarded source =
        guarded_new((size_t)lay_out(request.loops, order, depth, true, request.channel_loop) + RF_PATCH_OVERREAD);
    conversion drawn;
    conversion_draw(&drawn, channels);
    rf_convert *convert = rf_convert_new(drawn.type, channels, drawn.table, drawn.formula);
    request.convert = convert;

    for (rf_isa isa = 0; isa < RF_ISA_COUNT; isa++) {
        if (!check_wants(isa)) continue;
        check_describe("%s: %d loops, %d channels in loop %d", rf_isa_name(isa), depth, channels, request.channel_loop);
        guarded target = guarded_new((size_t)places * drawn.item);
        uint8_t *expected = memcpy(malloc(target.size), target.bytes, target.size);
        walk(&request, &drawn, 0, 0, source.bytes, expected);
        check_ran(isa, CHECK_CALL(rf_write_patches, &request, (uintptr_t)source.bytes, (uintptr_t)target.bytes, isa));
        CHECK(!memcmp(target.bytes, expected, target.size), "the target differs");
        free(expected);
        guarded_free(target);
    }
    rf_convert_free(convert);
    guarded_free(source);
}

int main(void) {
    check_begin("patches");
    for (int number = 0; check_next_case(&number, 1000); number++) check_case();
    return check_end(RF_RAN_CONVERT);
}
