/* Opens a file. It is refused wherever libjpeg-turbo could raise an error, or would do more than this decoder does. */
#include "../simd/jpeg/kernels.h"
#include "huffman.h"
#include "layout.h"
#include "metadata.h"

enum { SOF0 = 0xc0, SOF1, DHT = 0xc4, RST0 = 0xd0, SOI = 0xd8, EOI, SOS, DQT, DRI = 0xdd, APP0 = 0xe0, COM = 0xfe };
enum { TABLE_IDS = 4, LONGEST_SIDE = 65500, LEAST_BLOCK_BITS = 2 };

typedef struct {
    rf_jpeg *jpeg;
    const uint8_t *frame_components; /* for each: its id, its sampling, and the id of its quantisers */
    const uint8_t *quantisers[TABLE_IDS], *codes[2][TABLE_IDS];
    rf_metadata metadata;
} header;

static bool read_quantisers(header *h, rf_segment s) {
    for (size_t at = 0; at < s.length;) {
        const unsigned precision = s.data[at] >> 4, id = s.data[at] & 15;
        if (precision > 1 || id >= TABLE_IDS) return false;
        h->quantisers[id] = s.data + at;
        at += 1 + (RF_COEFFICIENTS << precision);
        if (at > s.length) return false;
    }
    return true;
}

static bool read_codes(header *h, rf_segment s) {
    for (size_t at = 0; at < s.length;) {
        const unsigned is_ac = s.data[at] >> 4, id = s.data[at] & 15;
        if (is_ac > 1 || id >= TABLE_IDS || s.length - ++at < RF_LONGEST_CODE) return false;
        const size_t symbols = rf_count_symbols(h->codes[is_ac][id] = s.data + at);
        at += RF_LONGEST_CODE + symbols;
        if (symbols > 256 || at > s.length) return false;
    }
    return true;
}

/* Luma has as many samples as chroma, or twice as many, on each axis. */
static bool takes_sampling(const rf_jpeg *jpeg) {
    const rf_jpeg_component *luma = jpeg->components, *blue = luma + 1, *red = luma + 2;
    return luma->across <= 2 && luma->down <= 2 && blue->across <= luma->across && blue->down <= luma->down &&
           red->across == blue->across && red->down == blue->down && rf_layout_of(jpeg).blocks <= RF_MOST_MCU_BLOCKS;
}

static bool read_frame(header *h, rf_segment s) {
    rf_jpeg *jpeg = h->jpeg;
    if (h->frame_components || s.length < 6 || s.data[0] != 8) return false;
    jpeg->height = rf_big_endian(s.data + 1);
    jpeg->width = rf_big_endian(s.data + 3);
    jpeg->channels = s.data[5];
    if (RF_MIN(jpeg->height, jpeg->width) < 1 || RF_MAX(jpeg->height, jpeg->width) > LONGEST_SIDE) return false;
    if ((jpeg->channels != 1 && jpeg->channels != 3) || s.length != 6 + 3 * (size_t)jpeg->channels) return false;
    h->frame_components = s.data + 6;
    for (int c = 0; c < jpeg->channels; c++) {
        const int sampling = h->frame_components[3 * c + 1], across = sampling >> 4, down = sampling & 15;
        if (RF_MIN(across, down) < 1 || RF_MAX(across, down) > 4) return false;
        /* A lone component is coded block by block, whatever it declares. */
        jpeg->components[c].across = jpeg->channels == 1 ? 1 : across;
        jpeg->components[c].down = jpeg->channels == 1 ? 1 : down;
    }
    return jpeg->channels == 1 || takes_sampling(jpeg);
}

static bool is_ycbcr(const header *h) {
    const uint8_t first = h->frame_components[0], second = h->frame_components[3], third = h->frame_components[6];
    if (first == second || first == third || second == third) return false;
    if (h->metadata.jfif) return true;
    if (h->metadata.adobe) return h->metadata.adobe_transform;
    return first != 'R' || second != 'G' || third != 'B';
}

/* Its last three bytes mean something only in progressive files. */
static bool read_scan_header(header *h, rf_segment s) {
    rf_jpeg *jpeg = h->jpeg;
    if (!h->frame_components || s.length != 4 + 2 * (size_t)jpeg->channels || s.data[0] != jpeg->channels) return false;
    for (int c = 0; c < jpeg->channels; c++) {
        const uint8_t *declared = h->frame_components + 3 * c, *coded = s.data + 1 + 2 * c;
        const int quantisers = declared[2], dc = coded[1] >> 4, ac = coded[1] & 15;
        if (coded[0] != declared[0] || (quantisers | dc | ac) >= TABLE_IDS) return false;
        rf_jpeg_component *component = jpeg->components + c;
        component->quantisers = h->quantisers[quantisers];
        component->dc = h->codes[0][dc];
        component->ac = h->codes[1][ac];
        if (!component->quantisers || !component->dc || !component->ac) return false;
        if (!rf_is_valid_code(component->dc, true) || !rf_is_valid_code(component->ac, false)) return false;
    }
    return jpeg->channels == 1 || is_ycbcr(h);
}

static bool read_segment(header *h, int marker, rf_segment s) {
    switch (marker) {
        case SOF0:
        case SOF1: return read_frame(h, s);
        case DHT: return read_codes(h, s);
        case DQT: return read_quantisers(h, s);
        case SOS: return read_scan_header(h, s);
        case COM: return true;
        case DRI:
            if (s.length == 2) h->jpeg->restart_interval = rf_big_endian(s.data);
            return s.length == 2;
        default: return (marker & 0xf0) == APP0 && rf_read_metadata(&h->metadata, marker - APP0, s);
    }
}

/* Returns where the scan's data begins, or NULL. */
static const uint8_t *read_header(header *h, const uint8_t *at, const uint8_t *end) {
    for (int marker = 0; marker != SOS;) {
        /* Bytes that belong to no segment are passed over. */
        while (end - at >= 4 && (at[0] != 0xff || at[1] == 0xff || !at[1])) at++;
        if (end - at < 4) return NULL;
        marker = at[1];
        const int length = rf_big_endian(at + 2) - 2;
        at += 4;
        if (length < 0 || length > end - at || !read_segment(h, marker, (rf_segment){at, (size_t)length})) return NULL;
        at += length;
    }
    return at;
}

/* The scan may hold only restart markers, in their order and enough of them, and must end the picture. */
static bool find_scan_end(rf_jpeg *jpeg, const rf_jpeg_kernels *kernels) {
    const rf_jpeg_layout layout = rf_layout_of(jpeg);
    const int64_t mcus = (int64_t)layout.rows * layout.columns, interval = jpeg->restart_interval;
    const uint8_t *at = jpeg->scan, *end = jpeg->file + jpeg->bytes;
    for (int64_t restarts = 0;; restarts++) {
        at = kernels->find_marker(at, end);
        while (at < end && *at == 0xff) at++;
        if (at == end) return false;
        const int marker = *at++;
        if (marker == EOI) {
            jpeg->scan_end = at;
            /* The second condition bounds time and memory by the file's size. */
            return (!interval || (restarts + 1) * interval >= mcus) &&
                   8 * (int64_t)(at - jpeg->scan) >= LEAST_BLOCK_BITS * mcus * layout.blocks;
        }
        if (!interval || marker != RST0 + restarts % 8) return false;
    }
}

bool rf_jpeg_open(const uint8_t *file, size_t bytes, rf_isa isa, rf_jpeg *jpeg) {
    *jpeg = (rf_jpeg){.file = file, .bytes = bytes};
    if (bytes < 3 || file[0] != 0xff || file[1] != SOI || file[2] != 0xff) return false;
    header h = {.jpeg = jpeg};
    jpeg->scan = read_header(&h, file + 2, file + bytes);
    if (!jpeg->scan || !find_scan_end(jpeg, rf_jpeg_kernels_for(isa))) return false;
    jpeg->plain_header = rf_is_plain(&h.metadata);
    return true;
}
