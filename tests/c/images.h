/* Guarded images in every layout that a view can describe. */
#ifndef CHECK_IMAGES_H
#define CHECK_IMAGES_H

#include "support.h"

typedef enum {
    IMAGE_DENSE = 0,
    IMAGE_MAY_PAD = 1,    /* where it has three channels of bytes */
    IMAGE_MAY_REPEAT = 2, /* strides of zero, which only a source can have */
    IMAGE_ANY_LAYOUT = 4
} image_options;

typedef struct {
    rf_view view;
    guarded memory; /* from the view's lowest byte to its highest, and random at first */
    uintptr_t *rows;
} image;

image image_new(int height, int width, int channels, int item, int options);
void image_free(image picture);

/* Moves the address out of a view, to be given with a call. A view that keeps it is called with 0. */
uintptr_t image_take_address(rf_view *view);

uint8_t *image_at(const image *picture, int64_t y, int64_t x, int64_t channel);

/* Between images of one shape. */
void image_copy(const image *to, const image *from);

/* Sets every value of a source of bytes: to noise, or to one of the patterns that drive sums to their limits. */
void image_paint(const image *picture);

/* Returns one of two static buffers, in turn. */
const char *image_describe(const image *picture);

/* Fails unless `got` has the values of `expected` and, between its values, the bytes that its memory had `before`. */
void image_expect(const image *got, const image *expected, const uint8_t *before);

#endif
