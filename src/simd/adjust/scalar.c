/* The specification of every kernel, and the fallback. */
#include "kernels.h"

static void look_up(uint8_t *values, size_t n, const uint8_t *table) {
    for (size_t i = 0; i < n; i++) values[i] = table[values[i]];
}

static void blend(uint8_t *to, const uint8_t *values, const uint8_t *bases, size_t n, const rf_blend *how) {
    const rf_blend copy = *how;
    for (size_t i = 0; i < n; i++) to[i] = rf_blended(&copy, values[i], bases[i]);
}

static void grey(uint8_t *to, uint8_t *const *rgb, size_t n, int flags) {
    const uint8_t *r = rgb[0], *g = rgb[1], *b = rgb[2];
    const bool fused = flags & RF_FUSED;
    for (size_t i = 0; i < n; i++)
        to[i] = flags & RF_TORCH ? (uint8_t)rf_multiply_add(b[i], 0.114f,
                                                            rf_multiply_add(g[i], 0.587f, r[i] * 0.2989f, fused), fused)
                                 : (uint8_t)((19595 * r[i] + 38470 * g[i] + 7471 * b[i] + 32768) >> 16);
}

/* Each sixth of the hue circle has its own order of the three levels. */
static void arrange(uint8_t *const *rgb, size_t i, int sector, uint8_t top, uint8_t middle, uint8_t bottom) {
    static const uint8_t orders[6][3] = {{0, 1, 2}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}, {1, 2, 0}, {0, 2, 1}};
    const uint8_t levels[3] = {top, middle, bottom};
    for (int c = 0; c < 3; c++) rgb[c][i] = levels[orders[sector % 6][c]];
}

/* Where the exact hue is one of these whole numbers, Pillow's floats give the one below. */
static bool falls_short(int hue) {
    return (hue >= 1 && hue <= 31) || (hue % 4 == 0 && hue >= 88 && hue <= 104) ||
           (hue % 4 == 1 && hue >= 129 && hue <= 209) || (hue % 4 == 3 && hue >= 131 && hue <= 147) || hue == 176 ||
           hue == 184;
}

static void pillow_hue(uint8_t *const *rgb, size_t n, uint8_t shift) {
    for (size_t i = 0; i < n; i++) {
        const int r = rgb[0][i], g = rgb[1][i], b = rgb[2][i];
        const int top = RF_MAX(r, RF_MAX(g, b)), span = top - RF_MIN(r, RF_MIN(g, b));
        if (!span) continue;
        const int angle = r == top ? g - b + (g < b) * 6 * span : g == top ? 2 * span + b - r : 4 * span + r - g;
        int hue = 85 * angle / (2 * span);
        hue -= 85 * angle % (2 * span) == 0 && falls_short(hue);
        hue = (hue + shift) % 256;
        const int saturation = 255 * span / top, sector = 6 * hue / 255;
        const int fade = sector % 2 ? 6 * hue % 255 : 255 - 6 * hue % 255;
        arrange(rgb, i, sector, (uint8_t)top, (uint8_t)((top * (65025 - saturation * fade) + 32512) / 65025),
                (uint8_t)((top * (255 - saturation) + 127) / 255));
    }
}

static float fraction(float value) {
    return value - floorf(value);
}

static void torch_hue(uint8_t *const *rgb, size_t n, float shift) {
    const float unit = (float)(1.0 / 255), scale = 255.999f;
    for (size_t i = 0; i < n; i++) {
        const float r = rgb[0][i] * unit, g = rgb[1][i] * unit, b = rgb[2][i] * unit;
        const float top = RF_MAX(r, RF_MAX(g, b)), span = top - RF_MIN(r, RF_MIN(g, b));
        if (span == 0) continue;
        const float from_r = (top - r) / span, from_g = (top - g) / span, from_b = (top - b) / span;
        const float angle = r == top ? from_b - from_g : g == top ? from_r + 2 - from_b : from_g + 4 - from_r;
        const float hue = fraction(fraction(angle * (float)(1.0 / 6) + 1) + shift) * 6;
        const float saturation = span / top, fade = saturation * fraction(hue);
        const float middle = (int)hue % 2 ? 1 - fade : fade + (1 - saturation);
        arrange(rgb, i, (int)hue, rf_clip_to_byte(top * scale), rf_clip_to_byte(middle * top * scale),
                rf_clip_to_byte((1 - saturation) * top * scale));
    }
}

static void survey(rf_survey *found, const uint8_t *values, size_t n) {
    uint32_t sum = 0;
    uint8_t least = found->least, most = found->most;
    for (size_t i = 0; i < n; i++) {
        sum += values[i];
        least = RF_MIN(least, values[i]);
        most = RF_MAX(most, values[i]);
    }
    *found = (rf_survey){found->sum + sum, least, most};
}

static void smooth(uint8_t *to, const uint8_t *centres, ptrdiff_t pitch, size_t n) {
    for (const uint8_t *at = centres; at < centres + n; at++) {
        uint16_t sum = 4 * *at + 6;
        for (int y = -1; y <= 1; y++) sum += at[y * pitch - 1] + at[y * pitch] + at[y * pitch + 1];
        *to++ = (uint8_t)(sum / 13);
    }
}

static void transpose(uint8_t *to, ptrdiff_t to_pitch, const uint8_t *from, ptrdiff_t from_pitch) {
    for (int y = 0; y < RF_BUNCH; y++)
        for (int x = 0; x < RF_BUNCH; x++) to[y * to_pitch + x] = from[x * from_pitch + y];
}

static void box_blur(uint8_t *columns, ptrdiff_t pitch, int length, const rf_box *box, void *work) {
    uint8_t (*const before)[RF_BUNCH] = work;
    const int radius = box->radius, last = length - 1;
    const uint32_t inner = box->inner, outer = box->outer;
    for (int pass = 0; pass < box->passes; pass++) {
        for (int y = 0; y < length; y++) memcpy(before[y], columns + y * pitch, RF_BUNCH);
        uint32_t sums[RF_BUNCH];
        for (int x = 0; x < RF_BUNCH; x++) sums[x] = radius * before[0][x] + RF_MAX(radius - last, 0) * before[last][x];
        for (int y = 0; y <= RF_MIN(radius, last); y++)
            for (int x = 0; x < RF_BUNCH; x++) sums[x] += before[y][x];
        for (int y = 0; y < length; y++) {
            const uint8_t *above = before[RF_MAX(y - radius - 1, 0)], *leaving = before[RF_MAX(y - radius, 0)];
            const uint8_t *below = before[RF_MIN(y + radius + 1, last)];
            uint8_t *restrict to = columns + y * pitch;
            for (int x = 0; x < RF_BUNCH; x++) {
                to[x] = (uint8_t)((inner * sums[x] + outer * (above[x] + below[x]) + (1 << 23)) >> 24);
                sums[x] += below[x] - leaving[x];
            }
        }
    }
}

static void to_floats(float *to, const uint8_t *from, size_t n) {
    for (size_t i = 0; i < n; i++) to[i] = from[i];
}

static void convolve(uint8_t *to, const float *from, int rows, const rf_convolution *convolution) {
    const rf_convolution c = *convolution;
    for (int row = 0; row < rows; row++, to += c.pitch, from += c.pitch) {
        memset(c.line, 0, c.columns * sizeof *c.line);
        for (int y = 0; y < c.height; y++) {
            for (int x = 0; x < c.width; x++) {
                const float weight = c.weights[(ptrdiff_t)y * c.width + x], *values = from + y * c.pitch + x;
                for (int i = 0; i < c.columns; i++) c.line[i] = rf_multiply_add(values[i], weight, c.line[i], c.fused);
            }
        }
        for (int i = 0; i < c.columns; i++) to[i] = rf_clip_to_byte(rintf(c.line[i]));
    }
}

const rf_adjust_kernels rf_adjust_scalar = {
    look_up, blend, grey, pillow_hue, torch_hue, survey, smooth, transpose, box_blur, to_floats, convolve,
};
