/* The application segments: what they say of the colours, and what Pillow's header parser would make of them. */
#ifndef RF_JPEG_METADATA_H
#define RF_JPEG_METADATA_H

#include "../common.h"

typedef struct {
    const uint8_t *data;
    size_t length;
} rf_segment;

typedef struct {
    bool jfif, adobe;
    int adobe_transform;
    bool has_dpi, has_more_pictures;
    int exif_segments;
    rf_segment exif;
} rf_metadata;

static inline int rf_big_endian(const uint8_t *bytes) {
    return bytes[0] << 8 | bytes[1];
}

/* Takes note of segment APP`number`. False if Pillow could raise an error on it. */
bool rf_read_metadata(rf_metadata *metadata, int number, rf_segment segment);

/* Whether Pillow, having read all the segments, would say nothing and take the file for one picture. */
bool rf_is_plain(const rf_metadata *metadata);

#endif
