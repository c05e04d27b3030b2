#include "images.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int gap(void) {
    return check_one_in(2) ? 0 : check_between(1, 70);
}

static void draw_strides(rf_view *v, int options) {
    const int kind = check_between(0, 9);
    if (options & IMAGE_MAY_PAD && v->channels == 3 && v->item == 1 && check_one_in(3)) {
        v->padded = true;
        v->pixel_stride = 4;
        v->row_stride = 4 * v->width + gap();
    } else if (kind < 5) { /* interleaved, or some channels of a wider pixel */
        if (kind == 0) v->channel_stride *= check_between(1, 2);
        v->pixel_stride = v->channels * v->channel_stride + (kind < 2 ? check_between(0, 3) * v->item : 0);
        v->row_stride = v->width * v->pixel_stride + gap();
    } else if (kind < 8) { /* planes */
        v->pixel_stride = v->item * (check_one_in(6) ? check_between(2, 5) : 1);
        v->row_stride = v->width * v->pixel_stride + gap();
        v->channel_stride = v->height * v->row_stride + gap();
    } else if (kind == 8) { /* a plane of each channel in every row */
        v->pixel_stride = v->item;
        v->channel_stride = v->width * v->item + gap();
        v->row_stride = v->channels * v->channel_stride;
    } else { /* transposed */
        v->row_stride = v->channels * v->item;
        v->pixel_stride = v->height * v->row_stride + gap();
    }
    int64_t *const strides[] = {&v->row_stride, &v->pixel_stride, &v->channel_stride};
    for (int i = 0; i < (v->padded ? 1 : 3); i++) {
        if (check_one_in(8)) *strides[i] *= -1;
        if (options & IMAGE_MAY_REPEAT && check_one_in(40)) *strides[i] = 0;
    }
}

static void list_rows_out_of_order(image *picture) {
    rf_view *v = &picture->view;
    uintptr_t *rows = picture->rows = malloc((size_t)v->height * sizeof *rows);
    const int offset = check_between(0, 40);
    for (int y = 0; y < v->height; y++) {
        const int other = check_between(0, y);
        if (other < y) rows[y] = rows[other];
        rows[other] = (uintptr_t)(v->origin + y * v->row_stride - offset);
    }
    v->rows = (int64_t)(uintptr_t)rows;
    v->origin = offset;
    v->row_stride = sizeof *rows;
    v->by_rows = true;
}

image image_new(int height, int width, int channels, int item, int options) {
    rf_view v = {.height = height, .width = width, .channels = channels, .item = item, .channel_stride = item};
    v.pixel_stride = v.channels * item;
    v.row_stride = v.pixel_stride * width;
    if (options & IMAGE_ANY_LAYOUT) draw_strides(&v, options);
    const int64_t reach[] = {(height - 1) * v.row_stride, (width - 1) * v.pixel_stride,
                             (channels + v.padded - 1) * v.channel_stride};
    int64_t size = item;
    for (int i = 0; i < 3; i++) {
        size += llabs(reach[i]);
        if (reach[i] < 0) v.origin -= reach[i];
    }
    image picture = {v, guarded_new((size_t)size), NULL};
    picture.view.origin += (int64_t)(uintptr_t)picture.memory.bytes;
    if (options & IMAGE_ANY_LAYOUT && check_one_in(5)) list_rows_out_of_order(&picture);
    return picture;
}

void image_free(image picture) {
    guarded_free(picture.memory);
    free(picture.rows);
}

uintptr_t image_take_address(rf_view *view) {
    int64_t *field = view->by_rows ? &view->rows : &view->origin;
    const uintptr_t address = (uintptr_t)*field;
    *field = 0;
    return address;
}

uint8_t *image_at(const image *picture, int64_t y, int64_t x, int64_t channel) {
    const rf_view *v = &picture->view;
    const int64_t row = picture->rows ? (int64_t)picture->rows[y] : y * v->row_stride;
    return (uint8_t *)(uintptr_t)(row + v->origin + x * v->pixel_stride + channel * v->channel_stride);
}

#define EACH_VALUE(picture)                                 \
    for (int64_t y = 0; y < (picture)->view.height; y++)    \
        for (int64_t x = 0; x < (picture)->view.width; x++) \
            for (int64_t c = 0; c < (picture)->view.channels; c++)

void image_copy(const image *to, const image *from) {
    EACH_VALUE(to) {
        uint8_t *target = image_at(to, y, x, c);
        const uint8_t *source = image_at(from, y, x, c);
        for (int k = 0; k < to->view.item; k++) target[k] = source[k];
    }
}

void image_paint(const image *picture) {
    enum { WHITE, SPECKS, BLOCKS, MOSTLY_WHITE, NOISE };
    const int kind = check_between(0, 2 * NOISE - 1);
    if (kind >= NOISE) return;
    /* Blocks of about a filter's lobe put white under every positive weight and black under every negative one. */
    const int tall = check_between(1, 1 << check_between(0, 4));
    const int wide = check_between(1, 1 << check_between(0, 4));
    EACH_VALUE(picture) {
        uint8_t *value = image_at(picture, y, x, c);
        if (kind == SPECKS)
            *value = *value & 1 ? 255 : 0;
        else if (kind == BLOCKS)
            *value = (y / tall + (x + c) / wide) & 1 ? 255 : 0;
        else if (kind == WHITE || *value > 3)
            *value = 255;
    }
}

const char *image_describe(const image *picture) {
    static char texts[2][160];
    static int turn;
    const rf_view *v = &picture->view;
    char *text = texts[turn ^= 1];
    snprintf(text, sizeof *texts, "%dx%dx%d of %d bytes, strides %lld %lld %lld%s%s", (int)v->height, (int)v->width,
             (int)v->channels, (int)v->item, (long long)v->row_stride, (long long)v->pixel_stride,
             (long long)v->channel_stride, v->padded ? ", padded" : "", v->by_rows ? ", row table" : "");
    return text;
}

void image_expect(const image *got, const image *expected, const uint8_t *before) {
    const guarded *memory = &got->memory;
    uint8_t *whole = memcpy(malloc(memory->size), before, memory->size);
    EACH_VALUE(got) {
        const uint8_t *value = image_at(got, y, x, c), *right = image_at(expected, y, x, c);
        for (int k = 0; k < got->view.item; k++) {
            CHECK(value[k] == right[k], "row %d, column %d, channel %d, byte %d is %d and not %d", (int)y, (int)x,
                  (int)c, k, value[k], right[k]);
            whole[value - memory->bytes + k] = value[k];
        }
        if (got->view.padded && c == 2) whole[value - memory->bytes + 1] = value[1];
    }
    CHECK(!memcmp(whole, memory->bytes, memory->size), "a byte between the target's values has changed");
    free(whole);
}
