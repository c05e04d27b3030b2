/* Every set, on any layout, against the scalar set on dense images. The expected crop, part, flips, padding and
 * floats are made here from a whole plain result, so a fault of the shared pipeline shows as well. */
#include <stdlib.h>
#include <string.h>

#include "../../src/common.h"
#include "../../src/simd/cpu.h"
#include "conversions.h"
#include "images.h"

enum { CASES = 4000 };

typedef struct {
    int source, size, first, count; /* the part is outputs [first, first + count) */
    int rule, options;
    int cut[2], padding[2]; /* of the source and of the target, before and after */
    double start, extent;
    rf_axis *plan;
} axis;

typedef struct {
    axis down, across;
    int channels, item, flags;
    bool converts;
    conversion floats;
    uint8_t fill[7 * 32];
} resize_case;

static int draw_length(int most) {
    const int bound = check_one_in(4) && most > 20 ? 20 : most;
    return check_between(1, bound);
}

static void draw_lengths(axis *a, int most_source, int most_size) {
    a->source = draw_length(most_source);
    a->size = draw_length(most_size);
    if (check_one_in(6)) a->source = a->size * check_between(1, most_source / most_size + 2);
}

static void set_lengths(axis *a, int least_source, int most_source, int least_size, int most_size) {
    a->source = check_between(least_source, most_source);
    a->size = check_between(least_size, most_size);
}

/* The rare shapes go by the case's number, so that a short run has them too. */
static void draw_shape(resize_case *r, int number) {
    axis *down = &r->down, *across = &r->across;
    if (number % 400 == 7) { /* so wide that it is cut into tiles */
        set_lengths(down, 1, 12, 1, 6);
        set_lengths(across, 300, 40000, 28000, 32000);
    } else if (number % 400 == 17) { /* windows so tall that tiles are narrow, or that staging takes chunks */
        set_lengths(down, 900, 1500, 1, 3);
        set_lengths(across, 150, 300, 280, 400);
    } else if (number % 400 == 27) { /* windows so long that weights lose bits and channels go apart */
        const bool tall = number % 800 == 27;
        set_lengths(tall ? down : across, 51000, 70000, 1, 2);
        set_lengths(tall ? across : down, 1, 6, 1, 6);
    } else if (number % 10 == 1) {
        draw_lengths(down, 20, 20);
        draw_lengths(across, 1500, check_one_in(2) ? 40 : 500);
    } else if (number % 10 == 2) {
        draw_lengths(down, 500, 20);
        draw_lengths(across, 70, 70);
    } else if (number % 10 == 3 || number % 10 == 4) { /* short windows, which have many kernels */
        draw_lengths(down, 20, 40);
        across->size = check_between(4, 90);
        across->source = 1 + (int)(across->size * check_fraction() * (number % 10 == 3 ? 2 : 8));
    } else if (number % 10 == 5) { /* strong reductions */
        draw_lengths(down, 20, 20);
        across->size = check_between(1, 20);
        across->source = check_between(7 * across->size, 30 * across->size);
    } else if (number % 10 == 6) { /* two taps on both axes */
        set_lengths(down, 1, 20, 1, 60);
        set_lengths(across, 2, 90, 6, 120);
    } else {
        draw_lengths(down, 50, 40);
        draw_lengths(across, 140, 100);
    }
}

static void draw_axis(axis *a, bool picks, bool may_skip, bool linear, bool must_skip) {
    a->rule = picks ? check_between(RF_PICK_RUNNING_SUM, RF_PICK_CENTRE_DOUBLE) : check_between(RF_BOX, RF_FOUR_POINT);
    if (linear && !picks) a->rule = check_one_in(2) ? RF_TRIANGLE : RF_TWO_POINT;
    a->options = check_between(0, RF_WEIGHTS_22_BIT | RF_FUSED_CENTRES);
    a->extent = a->source;
    if ((a->rule < RF_TWO_POINT || a->rule == RF_PICK_RUNNING_SUM) && check_one_in(5)) {
        a->start = check_fraction() * a->source;
        a->extent = check_one_in(10) ? 0 : check_fraction() * (a->source - a->start);
    }
    if (must_skip || (may_skip && check_one_in(7))) {
        a->rule = -1;
        a->size = a->source;
    } else {
        a->plan = rf_axis_new((rf_rule)a->rule, a->options, a->source, a->size, a->start, a->extent);
        CHECK(a->plan, "no memory for an axis");
    }
    a->count = check_one_in(4) ? check_between(1, a->size) : a->size;
    a->first = check_between(0, a->size - a->count);
    for (int end = 0; may_skip && end < 2; end++) {
        a->cut[end] = check_one_in(6) ? check_between(1, 9) : 0;
        a->padding[end] = check_one_in(12) ? check_between(1, 30) : 0;
    }
    if (a->padding[0] && check_one_in(10)) a->count = 0;
}

static void draw_case(resize_case *r, int number) {
    static const int channels[] = {1, 1, 2, 2, 3, 3, 3, 3, 3, 4, 4, 4, 5, 6, 7}, items[] = {1, 1, 1, 2, 4, 8, 16, 32};
    const bool rare = number % 10 == 7, picks = check_one_in(6);
    r->channels = channels[check_between(0, CHECK_COUNT(channels) - 1)];
    r->item = picks ? items[check_between(0, rare ? 4 : CHECK_COUNT(items) - 1)] : 1;
    r->flags = picks ? RF_PICKS : 0;
    if (!picks && check_one_in(3)) r->flags |= RF_VERTICAL_FIRST;
    if (!picks && (r->channels == 2 || r->channels == 4) && check_one_in(2)) r->flags |= RF_ALPHA;
    if (check_one_in(5)) r->flags |= RF_HFLIP;
    if (check_one_in(5)) r->flags |= RF_VFLIP;
    check_fill(r->fill, sizeof r->fill);
    r->converts = r->item == 1 && check_one_in(4);
    if (r->converts) conversion_draw(&r->floats, r->channels);
    draw_shape(r, number);
    draw_axis(&r->down, picks, !rare, number % 10 == 6, number % 10 == 8);
    draw_axis(&r->across, picks, !rare, number % 10 == 6, number % 10 == 8);
}

static rf_resize_request request_for(const resize_case *r, rf_isa isa, const image *source, const image *target) {
    check_describe(
        "%s: %s\n  to %s\n  flags %d, converts %d; rule, options, size, first, start and extent: "
        "down %d %d %d %d %.17g %.17g, across %d %d %d %d %.17g %.17g",
        rf_isa_name(isa), image_describe(source), image_describe(target), r->flags, r->converts, r->down.rule,
        r->down.options, r->down.size, r->down.first, r->down.start, r->down.extent, r->across.rule, r->across.options,
        r->across.size, r->across.first, r->across.start, r->across.extent);
    return (rf_resize_request){.source = source->view,
                               .target = target->view,
                               .crop = rf_all_of(&source->view),
                               .place = rf_all_of(&target->view),
                               .down = r->down.plan,
                               .across = r->across.plan,
                               .flags = r->flags & ~(RF_HFLIP | RF_VFLIP)};
}

static int with_ends(int length, const int *ends) {
    return ends[0] + length + ends[1];
}

/* The output of the whole resize at this place of the target, or -1 for padding. */
static int output_at(const axis *a, int place, bool flipped) {
    const int i = place - a->padding[0];
    return i < 0 || i >= a->count ? -1 : a->first + (flipped ? a->count - 1 - i : i);
}

static image expected_result(const resize_case *r, const image *source) {
    image dense = image_new(r->down.source, r->across.source, r->channels, r->item, IMAGE_DENSE);
    image whole = image_new(r->down.size, r->across.size, r->channels, r->item, IMAGE_DENSE);
    for (int y = 0; y < r->down.source; y++)
        for (int x = 0; x < r->across.source; x++)
            for (int c = 0; c < r->channels; c++)
                memcpy(image_at(&dense, y, x, c), image_at(source, r->down.cut[0] + y, r->across.cut[0] + x, c),
                       (size_t)r->item);
    const rf_resize_request request = request_for(r, RF_SCALAR, &dense, &whole);
    if (r->down.plan || r->across.plan || r->flags & RF_ALPHA)
        CHECK_CALL(rf_resize, &request, 0, 0, RF_SCALAR);
    else
        image_copy(&whole, &dense);

    const int item = r->converts ? r->floats.item : r->item;
    const int height = with_ends(r->down.count, r->down.padding), width = with_ends(r->across.count, r->across.padding);
    image expected = image_new(height, width, r->channels, item, IMAGE_DENSE);
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            const int row = output_at(&r->down, y, r->flags & RF_VFLIP),
                      column = output_at(&r->across, x, r->flags & RF_HFLIP);
            for (int c = 0; c < r->channels; c++) {
                const uint8_t *value = row < 0 || column < 0 ? r->fill + c * r->item : image_at(&whole, row, column, c);
                if (r->converts) value = (const uint8_t *)&r->floats.table[256 * c + *value]; /* little-endian */
                memcpy(image_at(&expected, y, x, c), value, (size_t)item);
            }
        }
    }
    image_free(dense);
    image_free(whole);
    return expected;
}

static void check_set(const resize_case *r, rf_isa isa, const image *source, const image *expected) {
    const rf_view *shape = &expected->view;
    image target = image_new((int)shape->height, (int)shape->width, r->channels, (int)shape->item,
                             IMAGE_ANY_LAYOUT | IMAGE_MAY_PAD);
    uint8_t *before = memcpy(malloc(target.memory.size), target.memory.bytes, target.memory.size);
    rf_resize_request request = request_for(r, isa, source, &target);
    rf_convert *convert =
        r->converts ? rf_convert_new(r->floats.type, r->channels, r->floats.table, r->floats.formula) : NULL;
    request.crop = (rf_rect){r->down.cut[0], r->across.cut[0], r->down.source, r->across.source};
    request.place = (rf_rect){r->down.padding[0], r->across.padding[0], r->down.count, r->across.count};
    request.top = r->down.first;
    request.left = r->across.first;
    request.flags = r->flags;
    request.convert = convert;
    request.fill = r->fill;
    const uintptr_t from = image_take_address(&request.source), to = image_take_address(&request.target);
    const int ran = CHECK_CALL(rf_resize, &request, from, to, isa);
    check_ran(isa, ran);
    CHECK(r->down.plan || r->across.plan || !(ran & (RF_RAN_ACROSS | RF_RAN_DOWN | RF_RAN_DOWN_FIRST)),
          "a change of layout goes through a pass");
    image_expect(&target, expected, before);
    rf_convert_free(convert);
    free(before);
    image_free(target);
}

int main(void) {
    check_begin("resize");
    for (int number = 0; check_next_case(&number, CASES); number++) {
        resize_case r = {0};
        draw_case(&r, number);
        image source = image_new(with_ends(r.down.source, r.down.cut), with_ends(r.across.source, r.across.cut),
                                 r.channels, r.item, IMAGE_ANY_LAYOUT | IMAGE_MAY_PAD | IMAGE_MAY_REPEAT);
        image_paint(&source);
        image expected = expected_result(&r, &source);
        const uint64_t target_seed = check_random();
        for (rf_isa isa = 0; isa < RF_ISA_COUNT; isa++) {
            check_seed(target_seed);
            if (check_wants(isa)) check_set(&r, isa, &source, &expected);
        }
        image_free(source);
        image_free(expected);
        rf_axis_free(r.down.plan);
        rf_axis_free(r.across.plan);
    }
    check_set_ran(RF_AVX2, RF_RAN_DIRECT | RF_RAN_INTERPOLATE | RF_RAN_STACKS);
#if RF_HAS_X86
    if (rf_cpu_has_vbmi()) check_set_ran(RF_AVX512, RF_RAN_DIRECT);
#endif
    return check_end(RF_RAN_ACROSS | RF_RAN_DOWN | RF_RAN_DOWN_FIRST | RF_RAN_SHUFFLE | RF_RAN_PREMULTIPLY |
                     RF_RAN_UNPREMULTIPLY | RF_RAN_CONVERT);
}
