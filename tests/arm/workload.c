/* One call of a kernel and nothing after it, for estimate.py to trace:  workload JOB ISA ARGUMENTS... */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "adjust.h"
#include "jpeg.h"
#include "warp.h"

enum { SCRATCH_BYTES = 32 << 20, MOST_FILE_BYTES = 1 << 20, SIDE = 224, MOST_ARGUMENTS = 16 };

static rf_view dense(int height, int width, int channels, int planar, int item) {
    rf_view view = {.height = height, .width = width, .channels = channels, .item = item};
    view.origin = (int64_t)(uintptr_t)calloc((size_t)height * width * channels, (size_t)item);
    view.pixel_stride = planar ? item : channels * item;
    view.row_stride = width * view.pixel_stride;
    view.channel_stride = planar ? height * view.row_stride : item;
    return view;
}

/* What estimate.py pipes in: a JPEG, or planes of SIDE x SIDE pixels. Some kernels' work depends on their values. */
static uint8_t input[MOST_FILE_BYTES];

static rf_axis *axis(int rule, int options, int source, int size) {
    return rf_axis_new((rf_rule)rule, options, source, size, 0, options & RF_BY_FACTOR ? 1.0 * size / source : source);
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

static rf_status resize(const int *a, rf_isa isa, rf_workspace *workspace) {
    enum { HEIGHT, WIDTH, NEW_HEIGHT, NEW_WIDTH, CHANNELS, PLANAR, RULE, OPTIONS, FLAGS, FLOATS, SAMPLE };
    const int item = a[SAMPLE] == RF_SAMPLE_BYTES ? 1 : a[SAMPLE] == RF_SAMPLE_UINT16 ? 2 : 4;
    rf_resize_request request = {
        .source = dense(a[HEIGHT], a[WIDTH], a[CHANNELS], a[PLANAR], item),
        .target = dense(a[NEW_HEIGHT], a[NEW_WIDTH], a[CHANNELS], a[PLANAR] || a[FLOATS], a[FLOATS] ? 4 : item),
        .crop = {0, 0, a[HEIGHT], a[WIDTH]},
        .place = {0, 0, a[NEW_HEIGHT], a[NEW_WIDTH]},
        .down = axis(a[RULE], a[OPTIONS], a[HEIGHT], a[NEW_HEIGHT]),
        .across = axis(a[RULE], a[OPTIONS], a[WIDTH], a[NEW_WIDTH]),
        .flags = a[FLAGS],
        .convert = a[FLOATS] ? bytes_as_floats() : NULL,
    };
    request.source.sample = (uint8_t)a[SAMPLE];
    return rf_resize(&request, 0, 0, isa, workspace);
}

static rf_status decode(size_t bytes, rf_isa isa, rf_workspace *workspace) {
    rf_jpeg jpeg;
    if (!rf_jpeg_open(input, bytes, isa, &jpeg)) return RF_DOUBTFUL;
    const rf_rect all = {0, 0, jpeg.height, jpeg.width};
    const rf_resize_request request = {{.channels = 3}, dense(jpeg.height, jpeg.width, 3, 0, 1), all, all};
    return rf_resize_jpeg(&request, (uintptr_t)&jpeg, 0, isa, workspace);
}

static rf_status adjust(const int *a, rf_isa isa, rf_workspace *workspace) {
    enum { KIND, FLAGS, THOUSANDTHS, MOST_TAPS = 64 };
    const double amount = a[THOUSANDTHS] / 1000.0;
    float box[2 * MOST_TAPS];
    for (int i = 0; i < 2 * MOST_TAPS; i++) box[i] = (float)(1 / amount);
    const rf_operation operation = {(rf_operation_kind)a[KIND], a[FLAGS], amount, amount, (const uint8_t *)box};
    return rf_adjust(&(rf_adjust_request){SIDE, SIDE, 3, &operation, 1}, (uintptr_t)input, 0, isa, workspace);
}

static rf_status warp(const int *a, rf_isa isa, rf_workspace *workspace) {
    enum { RULE, TAPS };
    rf_warp_request request = {dense(SIDE, SIDE, 3, 0, 1),
                               dense(SIDE, SIDE, 3, 0, 1),
                               0,
                               SIDE,
                               (rf_warp_rule)a[RULE],
                               a[TAPS],
                               0,
                               input,
                               NULL,
                               {0.953717, -0.300706, 38.8627, 0.300706, 0.953717, -28.4953}};
    uint8_t *pixels = (uint8_t *)(uintptr_t)request.source.origin;
    for (int i = 0; i < 3 * SIDE * SIDE; i++) pixels[i] = input[i % 3 * SIDE * SIDE + i / 3];
    return rf_warp(&request, 0, 0, isa, workspace);
}

int main(int count, char **arguments) {
    int a[MOST_ARGUMENTS] = {0};
    if (count < 3 || count > MOST_ARGUMENTS) return 2;
    for (int i = 3; i < count; i++) a[i - 3] = atoi(arguments[i]);
    const char *job = arguments[1];
    const rf_isa isa = (rf_isa)atoi(arguments[2]);
    const size_t bytes = fread(input, 1, sizeof input, stdin);
    rf_workspace workspace = {malloc(SCRATCH_BYTES), SCRATCH_BYTES};
    if (!strcmp(job, "rf_resize")) _exit(resize(a, isa, &workspace));
    if (!strcmp(job, "rf_jpeg_open")) _exit(decode(bytes, isa, &workspace));
    if (!strcmp(job, "rf_adjust")) _exit(adjust(a, isa, &workspace));
    _exit(warp(a, isa, &workspace));
}
