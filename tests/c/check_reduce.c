/* rf_reduce on every set, against the formula in its header. */
#include <string.h>

#include "../../src/common.h"
#include "images.h"
#include "reduce.h"

/* Rows of 1-byte or 4-byte pixels, perhaps with a gap between them. */
static image picture_new(int height, int width, int pixel) {
    const int64_t row_stride = (int64_t)width * pixel + (check_one_in(2) ? 0 : check_between(1, 9));
    image picture = {.memory = guarded_new((size_t)((height - 1) * row_stride + (int64_t)width * pixel))};
    picture.view = (rf_view){.origin = (int64_t)(uintptr_t)picture.memory.bytes,
                             .height = height,
                             .width = width,
                             .channels = pixel,
                             .item = 1,
                             .row_stride = row_stride,
                             .pixel_stride = pixel,
                             .channel_stride = 1};
    return picture;
}

static uint8_t mean_of(const image *source, const rf_reduce_request *request, int64_t y, int64_t x, int channel) {
    const int64_t top = y * request->cell_height, bottom = RF_MIN(top + request->cell_height, source->view.height);
    const int64_t left = x * request->cell_width, right = RF_MIN(left + request->cell_width, source->view.width);
    const uint64_t area = (uint64_t)((bottom - top) * (right - left));
    uint64_t sum = 0;
    for (int64_t row = top; row < bottom; row++) {
        for (int64_t column = left; column < right; column++) {
            const uint8_t *pixel = image_at(source, row, column, 0);
            const bool weighed = request->flags & RF_REDUCE_PREMULTIPLY && channel < 3;
            sum += weighed ? (pixel[channel] * pixel[3] + 127u) / 255 : pixel[channel];
        }
    }
    return (uint8_t)((sum + area / 2) * ((1u << 24) / area) >> 24);
}

static void fill_expected(const image *expected, const image *source, const rf_reduce_request *request) {
    for (int64_t y = 0; y < expected->view.height; y++) {
        for (int64_t x = 0; x < expected->view.width; x++) {
            uint8_t *pixel = image_at(expected, y, x, 0);
            for (int c = 0; c < expected->view.channels; c++) pixel[c] = mean_of(source, request, y, x, c);
            if (request->flags & RF_REDUCE_UNPREMULTIPLY && pixel[3])
                for (int c = 0; c < 3; c++) pixel[c] = (uint8_t)RF_MIN(255 * pixel[c] / pixel[3], 255);
        }
    }
}

/* Mostly small, but also on both sides of what a word can sum, and wider than a tile. */
static int draw_factor(void) {
    static const int edges[] = {16, 17, 127, 128, 129, 255, 256, 257, 300, 1100, 4200};
    return check_one_in(5) ? edges[check_between(0, CHECK_COUNT(edges) - 1)]
                           : check_between(1, check_one_in(2) ? 4 : 19);
}

static void check_case(void) {
    const int pixel = check_one_in(2) ? 1 : 4, across = draw_factor();
    const int down = across > 300 ? check_between(1, 3) : RF_MIN(draw_factor(), 300);
    const int height = check_between(1, 2 * down + 2);
    const int width = check_between(1, check_one_in(4) ? RF_MIN(60000 / height, 9000) : RF_MIN(70 * across, 700));
    const int flags = pixel == 4 && check_one_in(2) ? check_between(1, 3) : 0;
    const int new_height = RF_DIVIDE_UP(height, down), new_width = RF_DIVIDE_UP(width, across);

    const image source = picture_new(height, width, pixel), expected = picture_new(new_height, new_width, pixel);
    if (check_one_in(6))
        memset(source.memory.bytes, 255, source.memory.size);
    else
        image_paint(&source);
    rf_reduce_request request = {.source = source.view,
                                 .crop = {0, 0, height, width},
                                 .cell_height = down,
                                 .cell_width = across,
                                 .flags = flags};
    fill_expected(&expected, &source, &request);

    const bool in_place = across == 1 && down == 1 && check_one_in(2);
    const image target = picture_new(new_height, new_width, pixel);
    if (in_place) image_copy(&target, &source);
    const guarded before = guarded_new(target.memory.size);
    memcpy(before.bytes, target.memory.bytes, before.size);
    request.target = target.view;
    if (in_place) request.source = target.view;
    for (rf_isa isa = 0; isa < RF_ISA_COUNT; isa++) {
        if (!check_wants(isa)) continue;
        check_describe("%s: %s by %d down and %d across, flags %d, in place %d", rf_isa_name(isa),
                       image_describe(&source), down, across, flags, in_place);
        memcpy(target.memory.bytes, before.bytes, before.size);
        check_ran(isa, CHECK_CALL(rf_reduce, &request, 0, 0, isa));
        image_expect(&target, &expected, before.bytes);
    }
    guarded_free(before);
    image_free(source);
    image_free(expected);
    image_free(target);
}

int main(void) {
    check_begin("reduce");
    for (int number = 0; check_next_case(&number, 1500); number++) check_case();
    return check_end(RF_RAN_REDUCE | RF_RAN_PREMULTIPLY | RF_RAN_UNPREMULTIPLY);
}
