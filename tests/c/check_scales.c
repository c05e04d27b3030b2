/* Every set against the scalar one, on the usual layouts and at many scales. The horizontal pass has
 * a kernel for each length of window and size of pixel, and random layouts reach too few of them. */
#include <string.h>

#include "images.h"

enum { CASES = 20000 };

typedef struct {
    int channels;
    bool padded, to_planes;
} arrangement;

/* A dense image, which a view then takes as padded pixels or as planes. */
static image arranged(int height, int width, int channels, bool padded, bool planar) {
    image picture = image_new(height, width, channels + padded, 1, IMAGE_DENSE);
    rf_view *view = &picture.view;
    view->channels = channels;
    view->padded = padded;
    if (planar) view->pixel_stride = 1, view->row_stride = width, view->channel_stride = (int64_t)height * width;
    return picture;
}

static void check_case(void) {
    static const arrangement arrangements[] = {{1}, {2}, {3}, {3}, {3, true}, {4}, {3, false, true}, {3, true, true}};
    static const rf_rule rules[] = {RF_BOX,     RF_TRIANGLE,  RF_TRIANGLE,  RF_CUBIC,
                                    RF_LANCZOS, RF_TWO_POINT, RF_FOUR_POINT};
    const arrangement a = arrangements[check_between(0, CHECK_COUNT(arrangements) - 1)];
    const rf_rule rule = rules[check_between(0, CHECK_COUNT(rules) - 1)];
    const int options = check_between(0, RF_WEIGHTS_22_BIT), new_width = check_between(9, 40);
    const int height = check_between(2, 9), new_height = check_between(1, 9);
    const double spread = check_fraction();
    const int width = 1 + (int)(new_width * (0.2 + 13 * spread * spread));
    rf_axis *down = rf_axis_new(rule, options, height, new_height, 0, height);
    rf_axis *across = rf_axis_new(rule, options, width, new_width, 0, width);
    CHECK(down && across, "no memory for an axis");

    const image source = arranged(height, width, a.channels, a.padded, false);
    const image target = arranged(new_height, new_width, a.channels, a.padded && !a.to_planes, a.to_planes);
    image_paint(&source);
    const rf_resize_request request = {source.view, target.view, {0, 0, height, width}, {0, 0, new_height, new_width},
                                       down,        across};
    uint8_t expected[9 * 40 * 4];
    for (rf_isa isa = 0; isa < RF_ISA_COUNT; isa++) {
        if (isa != RF_SCALAR && !check_wants(isa)) continue;
        check_describe("%s: %s\n  to %s\n  rule %d, options %d", rf_isa_name(isa), image_describe(&source),
                       image_describe(&target), rule, options);
        check_fill(target.memory.bytes, target.memory.size);
        const int64_t report = CHECK_CALL(rf_resize, &request, 0, 0, isa);
        if (check_wants(isa)) check_ran(isa, report);
        if (isa == RF_SCALAR) memcpy(expected, target.memory.bytes, target.memory.size);
        for (size_t i = 0; i < target.memory.size; i++)
            CHECK(target.memory.bytes[i] == expected[i], "byte %zu is %d and not %d", i, target.memory.bytes[i],
                  expected[i]);
    }
    image_free(source);
    image_free(target);
    rf_axis_free(down);
    rf_axis_free(across);
}

int main(void) {
    check_begin("scales");
    for (int number = 0; check_next_case(&number, CASES); number++) check_case();
    return check_end(RF_RAN_ACROSS | RF_RAN_DOWN);
}
