#include "light.h"

#include <math.h>

enum { RUN = 240 }; /* values: a multiple of any number of channels */

static double light_of(double byte) {
    const double value = byte / 255;
    return RF_LIGHT_STEPS * (value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4));
}

rf_light *rf_light_init(rf_light *light) {
    for (int byte = 0, step = 0; byte < 256; byte++) {
        const int end = byte < 255 ? (int)ceil(light_of(byte + 0.5)) : RF_LIGHT_STEPS + 1;
        light->of_byte[byte] = (float)light_of(byte);
        memset(light->as_byte + step, byte, (size_t)(end - step));
        step = end;
    }
    return light;
}

static const rf_light *light_for(const rf_tile *tile) {
    return tile->down->light ? tile->down->light : tile->across->light;
}

static bool ends_in_alpha(const rf_tile *tile) {
    return (tile->all_channels == 2 || tile->all_channels == 4) &&
           tile->first_channel + tile->source.channels == tile->all_channels;
}

static inline void look_up_pixels(const rf_tile *tile, float *restrict to, const uint8_t *from, int pixels, int colours,
                                  bool with_alpha) {
    const float *of_byte = light_for(tile)->of_byte;
    const ptrdiff_t pixel_stride = tile->source.pixel_stride, channel_stride = tile->source.channel_stride;
    const bool weighs = tile->alpha;
    for (int x = 0; x < pixels; x++, from += pixel_stride, to += colours + with_alpha) {
        const float alpha = with_alpha ? from[colours * channel_stride] : 1, weight = weighs ? alpha : 1;
        for (int c = 0; c < colours; c++) to[c] = of_byte[from[c * channel_stride]] * (with_alpha ? weight : 1);
        if (with_alpha) to[colours] = alpha;
    }
}

void rf_to_light(const rf_tile *tile, float *to, const uint8_t *from, int pixels) {
    const bool with_alpha = ends_in_alpha(tile);
    const int colours = (int)tile->source.channels - with_alpha;
    if (colours == 3)
        with_alpha ? look_up_pixels(tile, to, from, pixels, 3, true) : look_up_pixels(tile, to, from, pixels, 3, false);
    else if (colours == 1 && !with_alpha)
        look_up_pixels(tile, to, from, pixels, 1, false);
    else
        look_up_pixels(tile, to, from, pixels, colours, with_alpha);
}

void rf_from_light(const rf_tile *tile, uint8_t *to, const float *from, int pixels) {
    const uint8_t *as_byte = light_for(tile)->as_byte;
    const int channels = (int)tile->source.channels, last = channels - 1;
    for (int left = pixels * channels; left > 0; left -= RUN, from += RUN, to += RUN) {
        const int n = RF_MIN(left, RUN);
        float unweighed[RUN];
        int32_t steps[RUN];
        for (int i = 0; tile->alpha && i < n; i += channels) { /* a pixel that turns out transparent has no colour */
            const float inverse = from[i + last] < 0.5f ? 0 : 1 / from[i + last];
            for (int c = 0; c < channels; c++) unweighed[i + c] = from[i + c] * (c < last ? inverse : 1);
        }
        const float *values = tile->alpha ? unweighed : from;
        for (int i = 0; i < n; i++) steps[i] = (int32_t)RF_CLAMP(values[i] + 0.5f, 0, RF_LIGHT_STEPS);
        for (int i = 0; i < n; i++) to[i] = as_byte[steps[i]];
        for (int i = ends_in_alpha(tile) ? last : n; i < n; i += channels) to[i] = (uint8_t)RF_MIN(steps[i], 255);
    }
}
