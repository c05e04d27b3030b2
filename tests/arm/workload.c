/* One resize and nothing after it, for estimate.py to trace. */
#include <stdlib.h>
#include <unistd.h>

#include "resize.h"

enum { SCRATCH_BYTES = 32 << 20 };

static rf_view dense(int height, int width, int channels, int planar, int item) {
    rf_view view = {.height = height, .width = width, .channels = channels, .item = item};
    view.origin = (int64_t)(uintptr_t)calloc((size_t)height * width * channels, (size_t)item);
    view.pixel_stride = planar ? item : channels * item;
    view.row_stride = width * view.pixel_stride;
    view.channel_stride = planar ? height * view.row_stride : item;
    return view;
}

static rf_axis *axis(int rule, int options, int source, int size) {
    return rf_axis_new((rf_rule)rule, options, source, size, 0, source);
}

static rf_convert *bytes_as_floats(void) {
    static const double formula[] = {1, 0, 1, 1, 0, 1, 1, 0, 1};
    static union {
        float values[3 * 256];
        uint32_t bits[3 * 256];
    } table;
    for (int i = 0; i < 3 * 256; i++) table.values[i] = (float)(i % 256);
    return rf_convert_new(RF_FLOAT32, 3, table.bits, formula);
}

int main(int count, char **arguments) {
    enum { ISA, HEIGHT, WIDTH, NEW_HEIGHT, NEW_WIDTH, CHANNELS, PLANAR, RULE, OPTIONS, FLAGS, FLOATS, ARGUMENTS };
    int a[ARGUMENTS];
    if (count != ARGUMENTS + 1) return 2;
    for (int i = 0; i < ARGUMENTS; i++) a[i] = atoi(arguments[i + 1]);
    const rf_resize_request request = {
        .source = dense(a[HEIGHT], a[WIDTH], a[CHANNELS], a[PLANAR], 1),
        .target = dense(a[NEW_HEIGHT], a[NEW_WIDTH], a[CHANNELS], a[PLANAR] || a[FLOATS], a[FLOATS] ? 4 : 1),
        .crop = {0, 0, a[HEIGHT], a[WIDTH]},
        .place = {0, 0, a[NEW_HEIGHT], a[NEW_WIDTH]},
        .down = axis(a[RULE], a[OPTIONS], a[HEIGHT], a[NEW_HEIGHT]),
        .across = axis(a[RULE], a[OPTIONS], a[WIDTH], a[NEW_WIDTH]),
        .flags = a[FLAGS],
        .convert = a[FLOATS] ? bytes_as_floats() : NULL,
    };
    _exit(rf_resize(&request, 0, 0, (rf_isa)a[ISA], &(rf_workspace){malloc(SCRATCH_BYTES), SCRATCH_BYTES}));
}
