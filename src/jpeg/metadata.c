#include "metadata.h"

#define BEGINS_WITH(segment, text) \
    ((segment).length >= sizeof(text) - 1 && !memcmp((segment).data, text, sizeof(text) - 1))

static uint64_t number_at(const uint8_t *bytes, int count, bool big_endian) {
    uint64_t number = 0;
    for (int i = 0; i < count; i++) number = number << 8 | bytes[big_endian ? i : count - 1 - i];
    return number;
}

/* Pillow forgives a resource that is cut short anywhere but just before its name. */
static bool pillow_reads_photoshop(rf_segment s) {
    for (uint64_t at = sizeof "Photoshop 3.0"; at + 6 <= s.length && !memcmp(s.data + at, "8BIM", 4);) {
        if (at + 6 == s.length) return false;
        at = RF_ROUND_UP(at + 7 + s.data[at + 6], 2);
        if (at + 4 > s.length) break;
        at = RF_ROUND_UP(at + 4 + number_at(s.data + at, 4, true), 2);
    }
    return true;
}

bool rf_read_metadata(rf_metadata *metadata, int number, rf_segment s) {
    if (number == 0 && BEGINS_WITH(s, "JFIF")) {
        metadata->jfif |= s.length >= 14 && !s.data[4];
        metadata->has_dpi |= s.length >= 12 && (s.data[7] == 1 || s.data[7] == 2);
        return s.length >= 7;
    }
    if (number == 1 && BEGINS_WITH(s, "Exif\0\0")) {
        metadata->exif_segments = RF_MIN(metadata->exif_segments + 1, 2);
        metadata->exif = (rf_segment){s.data + 6, s.length - 6};
    }
    if (number == 2 && BEGINS_WITH(s, "MPF\0")) metadata->has_more_pictures = true;
    if (number == 2 && BEGINS_WITH(s, "ICC_PROFILE\0")) return s.length >= 14;
    if (number == 13 && BEGINS_WITH(s, "Photoshop 3.0\0")) return pillow_reads_photoshop(s);
    if (number == 14 && BEGINS_WITH(s, "Adobe")) {
        if (s.length >= 12) metadata->adobe = true, metadata->adobe_transform = s.data[11];
        return s.length >= 7;
    }
    return true;
}

/* Pillow reads the data of every tag in the first directory, and interprets the two that give the resolution. */
static bool pillow_reads_exif(rf_segment tiff) {
    enum { ENTRY_BYTES = 12, X_RESOLUTION = 0x11a, RESOLUTION_UNIT = 0x128, SHORT = 3, RATIONAL = 5 };
    static const uint8_t type_bytes[] = {0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4};
    const bool big_endian = BEGINS_WITH(tiff, "MM\0*");
    if (tiff.length < 8 || (!big_endian && !BEGINS_WITH(tiff, "II*\0"))) return false;
    const uint64_t directory = number_at(tiff.data + 4, 4, big_endian);
    if (directory + 2 > tiff.length) return false;
    const uint64_t end = directory + 2 + ENTRY_BYTES * number_at(tiff.data + directory, 2, big_endian);
    if (end + 4 > tiff.length) return false;
    uint64_t total = 0;
    for (const uint8_t *entry = tiff.data + directory + 2; entry < tiff.data + end; entry += ENTRY_BYTES) {
        const uint64_t tag = number_at(entry, 2, big_endian), type = number_at(entry + 2, 2, big_endian);
        const uint64_t count = number_at(entry + 4, 4, big_endian);
        if (type >= sizeof type_bytes) return false;
        if (tag == X_RESOLUTION && (type != RATIONAL || count != 1)) return false;
        if (tag == RESOLUTION_UNIT && (type != SHORT || count != 1)) return false;
        const uint64_t bytes = count * type_bytes[type];
        if (bytes <= 4) continue;
        total += bytes;
        if (total > tiff.length || number_at(entry + 8, 4, big_endian) + bytes > tiff.length) return false;
    }
    return true;
}

bool rf_is_plain(const rf_metadata *metadata) {
    if (metadata->has_more_pictures) return false;
    /* EXIF data is opened only to find a resolution that JFIF does not give. */
    if (metadata->has_dpi || !metadata->exif_segments) return true;
    return metadata->exif_segments == 1 && pillow_reads_exif(metadata->exif);
}
