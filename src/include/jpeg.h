/* Baseline JPEG, decoded to the pixels of libjpeg-turbo as Pillow runs it, and only where a request needs them. */
#ifndef RF_JPEG_H
#define RF_JPEG_H

#include "resize.h"

typedef struct {
    int across, down;          /* its blocks in an MCU */
    const uint8_t *quantisers; /* in the file, from the byte that gives their precision */
    const uint8_t *dc, *ac;    /* in the file: 16 counts of codes, then the symbols */
} rf_jpeg_component;

/* It points into the file, which must stay in place and unchanged while it is used. */
typedef struct {
    const uint8_t *file;
    size_t bytes;
    int height, width, channels; /* 1 or 3 */

    /* Pillow's Image.open would give a plain JPEG of this size and mode, with no error or warning. That leaves aside
     * Image.MAX_IMAGE_PIXELS, which is the caller's to check. */
    bool plain_header;

    rf_jpeg_component components[3];
    int restart_interval;           /* in MCUs, or 0 */
    const uint8_t *scan, *scan_end; /* the entropy-coded bytes, with the marker that ends them */
} rf_jpeg;

/* True if the file is one that rf_resize_jpeg takes, and Pillow's load() would raise nothing, whatever the
 * entropy-coded bits are. Without `plain_header`, Image.open may still warn or raise about EXIF or MPF data. */
bool rf_jpeg_open(const uint8_t *file, size_t bytes, rf_isa isa, rf_jpeg *jpeg);

enum {
    RF_RAN_HUFFMAN = 0x20000,
    RF_RAN_LANES = 0x40000, /* a part of the scan was decoded from a guessed start, and the guess was confirmed */
    RF_RAN_IDCT = 0x80000,
    RF_RAN_YCBCR = 0x100000
};

/* Does what rf_resize would do on the decoded picture; `jpeg` is the address of an opened rf_jpeg. Of the request's
 * source only `channels` is read: 3, or 1 for a grey file. A padded target of a plain decode gets 255 in its spare
 * bytes. After RF_DOUBTFUL the target holds nothing of use. */
rf_status rf_resize_jpeg(const rf_resize_request *request, uintptr_t jpeg, uintptr_t target, rf_isa isa,
                         rf_workspace *workspace);

#endif
