#include "jpeg_files.h"

#include <stdlib.h>

#include "../../src/common.h"

typedef struct {
    uint16_t bits[256];
    uint8_t lengths[256];
} code;

typedef struct {
    int across, down, table, dc;
    int height, width, pitch; /* in samples */
    uint8_t *samples;
} component;

typedef struct {
    uint8_t *at;
    uint32_t pending;
    int pending_bits;
    uint8_t quantisers[4][64];
    code codes[2][4];
} writer;

static void put(writer *w, int count, const int *bytes) {
    for (int i = 0; i < count; i++) *w->at++ = (uint8_t)bytes[i];
}
#define PUT(w, ...) put(w, CHECK_COUNT(((int[]){__VA_ARGS__})), (int[]){__VA_ARGS__})

static void put_bits(writer *w, unsigned bits, int count) {
    w->pending = w->pending << count | (bits & ((1u << count) - 1));
    for (w->pending_bits += count; w->pending_bits >= 8; w->pending_bits -= 8)
        if ((*w->at++ = (uint8_t)(w->pending >> (w->pending_bits - 8))) == 0xff) *w->at++ = 0;
}

static void put_value(writer *w, const code *c, int run, int value) {
    int size = 0;
    while (abs(value) >> size) size++;
    put_bits(w, c->bits[run << 4 | size], c->lengths[run << 4 | size]);
    put_bits(w, (unsigned)(value - (value < 0)), size);
}

/* Short runs and small values tend to get the short codes. */
static void put_code(writer *w, int is_ac, int id) {
    uint8_t *start = w->at, *counts = memset(start + 5, 0, 16);
    const int symbols = is_ac ? 162 : 12, end_of_block = check_between(0, 6), growth = check_between(2, 9);
    w->at = counts + 16;
    for (int rank = 0; rank < 26; rank++) {
        if (is_ac && rank == end_of_block) PUT(w, 0x00);
        if (is_ac && rank == 8) PUT(w, 0xf0);
        if (!is_ac && rank < symbols) PUT(w, (rank + end_of_block) % symbols);
        for (int run = RF_MAX(rank - 10, 0); is_ac && run < RF_MIN(rank, 16); run++) PUT(w, run << 4 | (rank - run));
    }
    code *c = &w->codes[is_ac][id];
    for (int i = 0, used = 0, length = check_between(1, 3); i < symbols; i++, used += 65536 >> length) {
        while (length < 16 && (used + (65536 >> length) + symbols - i > 65536 || check_one_in(growth + i))) length++;
        counts[length - 1]++;
        c->lengths[counts[16 + i]] = (uint8_t)length;
        c->bits[counts[16 + i]] = (uint16_t)(used >> (16 - length));
    }
    memcpy(start, (uint8_t[]){0xff, 0xc4, 0, (uint8_t)(19 + symbols), (uint8_t)(is_ac << 4 | id)}, 5);
}

static void transform_line(int *x, int step, int shift) {
    const int a = x[step], b = x[3 * step], c = x[5 * step], d = x[7 * step];
    const int sum = 8192 * (x[0] + x[4 * step]), difference = 8192 * (x[0] - x[4 * step]);
    const int u = 10703 * x[2 * step] + 4433 * x[6 * step], v = 4433 * x[2 * step] - 10704 * x[6 * step];
    const int even[4] = {sum + u, difference + v, difference - v, sum - u};
    const int odd[4] = {11363 * a + 9633 * b + 6437 * c + 2260 * d, 9633 * a - 2259 * b - 11362 * c - 6436 * d,
                        6437 * a - 11362 * b + 2261 * c + 9633 * d, 2260 * a - 6436 * b + 9633 * c - 11363 * d};
    for (int i = 0; i < 4; i++) {
        x[i * step] = (even[i] + odd[i] + (1 << (shift - 1))) >> shift;
        x[(7 - i) * step] = (even[i] - odd[i] + (1 << (shift - 1))) >> shift;
    }
}

/* The products' sizes add up to little enough that no sample is doubtful. Values begin `density` in 64 places. */
static void put_block(writer *w, component *c, uint8_t *samples, int density) {
    const uint8_t *quantisers = w->quantisers[c->table];
    const int dc = density ? check_between(-1024, 1023) / quantisers[0] : c->dc;
    put_value(w, &w->codes[0][c->table], 0, dc - c->dc);
    int products[64] = {(c->dc = dc) * quantisers[0]}, budget = 1500, run = 0;
    const int last = !density ? 0 : check_one_in(4) ? 63 : check_between(0, 63);
    for (int k = 1, y = 0, x = 0; k <= last; k++, run++) {
        const int up = (y + x) % 2 ? -1 : 1;
        if (up > 0 ? x == 7 : x == 0 && y < 7)
            y++;
        else if (up > 0 ? y == 0 : y == 7)
            x++;
        else
            y -= up, x += up;
        if (check_between(1, 64) > density) continue;
        const int size = check_one_in(8) ? check_between(1, 10) : 2,
                  most = RF_MIN((1 << size) - 1, budget / quantisers[k]);
        const int value = check_between(-RF_MIN(most, 1489 / quantisers[k]), RF_MIN(most, 1489 / quantisers[k]));
        if (!value) continue;
        for (; run > 15; run -= 16) put_value(w, &w->codes[1][c->table], 15, 0);
        put_value(w, &w->codes[1][c->table], run, value);
        budget -= abs(products[8 * y + x] = value * quantisers[k]);
        run = -1;
    }
    if (!products[63]) put_value(w, &w->codes[1][c->table], 0, 0);
    for (int i = 0; i < 8; i++) transform_line(products + i, 8, 11);
    for (int i = 0; i < 8; i++) transform_line(products + 8 * i, 1, 18);
    for (int i = 0; i < 64; i++) samples[i / 8 * c->pitch + i % 8] = (uint8_t)RF_CLAMP(products[i] + 128, 0, 255);
}

static void put_marker(writer *w, int marker, bool untidy) {
    put_bits(w, untidy ? 0 : 0xff, -w->pending_bits & 7);
    for (int i = untidy ? check_between(0, 3) : 0; i; i--) put_bits(w, (unsigned)check_random(), 8);
    for (int i = untidy ? check_between(0, 2) : 0; i; i--) PUT(w, 0xff);
    PUT(w, 0xff, marker);
}

static int chroma_at(const component *c, const component *luma, int y, int x) {
    const int tall = luma->down > c->down, wide = luma->across > c->across;
    const uint8_t *near = c->samples + (y >> tall) * c->pitch;
    if (wide && luma->width <= 4) return near[x / 2];
    const uint8_t *far = c->samples + RF_CLAMP(y / 2 + (y % 2 ? 1 : -1), 0, c->height - 1) * c->pitch;
    const int beside = RF_CLAMP(x / 2 + (x % 2 ? 1 : -1), 0, c->width - 1);
    if (wide && tall) return (3 * (3 * near[x / 2] + far[x / 2]) + 3 * near[beside] + far[beside] + 8 - x % 2) / 16;
    if (wide) return (3 * near[x / 2] + near[beside] + 1 + x % 2) / 4;
    return tall ? (3 * near[x] + far[x] + 1 + y % 2) / 4 : near[x];
}

static image pixels_of(const component *c, int channels) {
    const image pixels = image_new(c->height, c->width, 3, 1, IMAGE_DENSE);
    uint8_t *to = pixels.memory.bytes;
    for (int y = 0; y < c->height; y++) {
        for (int x = 0; x < c->width; x++) {
            const int b = channels > 1 ? chroma_at(c + 1, c, y, x) - 128 : 0;
            const int r = channels > 1 ? chroma_at(c + 2, c, y, x) - 128 : 0;
            const int terms[3] = {91881 * r, -22554 * b - 46802 * r, 116130 * b}, luma = c->samples[y * c->pitch + x];
            for (int i = 0; i < 3; i++) *to++ = (uint8_t)RF_CLAMP(luma + ((terms[i] + 32768) >> 16), 0, 255);
        }
    }
    return pixels;
}

static void put_header(writer *w, const component *c, int channels, int interval) {
    PUT(w, 0xff, 0xd8, 0xff, 0xdd, 0, 4, interval >> 8, interval);
    for (int id = 0; id < 4; id++) {
        PUT(w, 0xff, 0xdb, 0, 67, id);
        for (int k = 0, most = check_one_in(4) ? 255 : 4; k < 64; k++)
            *w->at++ = w->quantisers[id][k] = (uint8_t)check_between(1, most);
        put_code(w, 0, id);
        put_code(w, 1, id);
    }
    PUT(w, 0xff, 0xc0, 0, 8 + 3 * channels, 8, c->height >> 8, c->height, c->width >> 8, c->width, channels);
    for (int i = 0; i < channels; i++) PUT(w, i + 1, c[i].across << 4 | c[i].down, c[i].table);
    PUT(w, 0xff, 0xda, 0, 6 + 2 * channels, channels);
    for (int i = 0; i < channels; i++) PUT(w, i + 1, 0x11 * c[i].table);
    PUT(w, 0, 63, 0);
}

jpeg_file jpeg_file_new(int height, int width) {
    static const int samplings[][4] = {{1, 1, 1, 1}, {1, 1, 1, 1}, {2, 2, 1, 1}, {2, 2, 1, 1}, {2, 1, 1, 1},
                                       {1, 2, 1, 1}, {1, 2, 1, 2}, {2, 2, 1, 2}, {2, 2, 2, 1}, {2, 1, 2, 1}};
    const int channels = check_one_in(7) ? 1 : 3;
    const int *sampling = samplings[channels > 1 ? check_between(0, CHECK_COUNT(samplings) - 1) : 0];
    const int columns = RF_DIVIDE_UP(width, 8 * sampling[0]), rows = RF_DIVIDE_UP(height, 8 * sampling[1]);
    const int interval = check_one_in(3) ? check_between(1, 1 << check_between(0, 9)) : 0;
    const bool untidy = check_one_in(4);
    component c[3];
    for (int i = 0; i < channels; i++) {
        const int across = sampling[i ? 2 : 0], down = sampling[i ? 3 : 1];
        c[i] = (component){across,
                           down,
                           i && check_one_in(2) ? c[i - 1].table : check_between(0, 3),
                           0,
                           RF_DIVIDE_UP(height * down, sampling[1]),
                           RF_DIVIDE_UP(width * across, sampling[0]),
                           8 * across * columns,
                           malloc((size_t)(64 * across * down * rows * columns))};
    }
    uint8_t *bytes = malloc(2000 + (size_t)(rows * columns) * 8 * 440);
    writer w = {bytes};
    put_header(&w, c, channels, interval);
    for (int mcu = 0, density = 0, change = 0; mcu < rows * columns; mcu++) {
        if (mcu == change) { /* sudden changes fill a lane early, or leave it far behind */
            density = (1 << check_between(0, 7)) / 2;
            change += check_between(1, rows * columns / 2 + 1);
        }
        if (interval && mcu && mcu % interval == 0) {
            put_marker(&w, 0xd0 + (mcu / interval - 1) % 8, untidy);
            for (int i = 0; i < channels; i++) c[i].dc = 0;
        }
        for (component *own = c; own < c + channels; own++) {
            for (int block = 0; block < own->across * own->down; block++) {
                const int y = mcu / columns * own->down + block / own->across;
                const int x = mcu % columns * own->across + block % own->across;
                put_block(&w, own, own->samples + 8 * (y * own->pitch + x), density);
            }
        }
    }
    put_marker(&w, 0xd9, untidy);
    jpeg_file made = {.file = guarded_new((size_t)(w.at - bytes))};
    made.pixels = pixels_of(c, channels);
    memcpy(made.file.bytes, bytes, made.file.size);
    free(bytes);
    for (int i = 0; i < channels; i++) free(c[i].samples);
    return made;
}

void jpeg_file_free(jpeg_file made) {
    guarded_free(made.file);
    image_free(made.pixels);
}
