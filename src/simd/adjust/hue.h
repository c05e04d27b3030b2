/* A turn of the hue, through HSV and back. */
#include "lanes.h"

/* The hue lies a third of the circle on for each channel before the greatest, and from there it moves by
 * (ahead - behind) / (top - bottom) sixths. */
typedef struct {
    bytes top, bottom, ahead, behind;
    bytes red_leads, green_leads;
} sorted;

INLINE sorted sort_levels(bytes r, bytes g, bytes b) {
    const bytes top = b_max(r, b_max(g, b)), red = (bytes)(r == top), green = (bytes)(g == top);
    return (sorted){top,
                    b_min(r, b_min(g, b)),
                    b_select(red, g, b_select(green, b, r)),
                    b_select(red, b, b_select(green, r, g)),
                    red,
                    green};
}

/* A mask for each lane, from one for each sector. Sector 6 is sector 0. */
#define BY_SECTOR(sectors, s0, s1, s2, s3, s4, s5) \
    b_pick(-EACH_BLOCK(s0, s1, s2, s3, s4, s5, s0, 0, 0, 0, 0, 0, 0, 0, 0, 0), sectors)

INLINE void arrange(uint8_t *r, uint8_t *g, uint8_t *b, bytes sectors, bytes top, bytes middle, bytes bottom) {
    AT(bytes, r) = b_select(BY_SECTOR(sectors, 1, 0, 0, 0, 0, 1), top,
                            b_select(BY_SECTOR(sectors, 0, 1, 0, 0, 1, 0), middle, bottom));
    AT(bytes, g) = b_select(BY_SECTOR(sectors, 0, 1, 1, 0, 0, 0), top,
                            b_select(BY_SECTOR(sectors, 1, 0, 0, 1, 0, 0), middle, bottom));
    AT(bytes, b) = b_select(BY_SECTOR(sectors, 0, 0, 0, 1, 1, 0), top,
                            b_select(BY_SECTOR(sectors, 0, 0, 1, 0, 0, 1), middle, bottom));
}

/* The list of scalar.c is eight rectangles in the square of a hue's two nibbles. Each has a bit. */
INLINE bytes falls_short(bytes hues) {
    const bytes rows = EACH_BLOCK(1, 3, 0, 0, 0, 4, 10, 0, 48, 80, 16, 18, 16, 128, 0, 0);
    const bytes columns = EACH_BLOCK(2, 145, 1, 97, 9, 17, 1, 33, 7, 17, 1, 33, 5, 17, 1, 33);
    return (bytes)((b_pick(rows, hues >> 4) & b_pick(columns, hues & 15)) != 0);
}

INLINE words nearest_255th(words value) {
    return w_high_product(value + 128, 257);
}

/* A grey pixel divides by zero. Its hue and saturation then only meet factors of zero. */
static TARGET void pillow_hue(uint8_t *const *rgb, size_t n, uint8_t shift) {
    uint8_t *r = rgb[0], *g = rgb[1], *b = rgb[2];
    for (size_t i = 0; i < n; i += WIDTH) {
        const sorted s = sort_levels(AT(bytes, r + i), AT(bytes, g + i), AT(bytes, b + i));
        const bytes span = s.top - s.bottom;
        shorts moves[2]; /* in 512ths of a level, which tells whole quotients from all others */
        words rests[2];  /* that the saturation's division leaves */
        RF_UNROLLED_FOR (int h = 0; h < 2; h++) {
            const words lead = (words)weigh(s.ahead, 85, s.behind, -85, h);
            ints move[2], saturation[2];
            RF_UNROLLED_FOR (int k = 0; k < 2; k++) {
                const floats span_256 = as_floats(quarter_at(span, 2 * h + k, 1));
                move[k] = truncated(as_floats((ints)w_zip((words){0}, lead, k)) / span_256);
                saturation[k] = truncated(span_256 * (255.0f / 256) / float_quarter(s.top, 2 * h + k));
            }
            moves[h] = narrow_ints(move[0], move[1]);
            rests[h] = widen(span, h) * 255 - widen(s.top, h) * (words)narrow_ints(saturation[0], saturation[1]);
        }
        const bytes move = narrow_signed(moves[0] >> 9, moves[1] >> 9);
        const bytes whole = narrow_signed((moves[0] & 511) == 0, (moves[1] & 511) == 0);
        bytes hues = move + b_select(s.red_leads, (bytes)((signed_bytes)move < 0), s.green_leads ^ 170);
        hues += (whole & falls_short(hues)) + shift;

        /* On a border this gives the end of the sector before, which is the same colour. */
        const bytes sectors =
            narrow((shorts)w_high_product(widen(hues, 0), 6 * 257), (shorts)w_high_product(widen(hues, 1), 6 * 257));
        const bytes thrice = hues + hues + hues;
        const bytes fades = (thrice + thrice + sectors) ^ BY_SECTOR(sectors, 1, 0, 1, 0, 1, 0);
        shorts drops[2];
        RF_UNROLLED_FOR (int h = 0; h < 2; h++) { /* top * saturation is 255 * span - rest */
            const words fade = widen(fades, h);
            drops[h] = (shorts)nearest_255th(widen(span, h) * fade - nearest_255th(rests[h] * fade));
        }
        arrange(r + i, g + i, b + i, sectors, s.top, s.top - narrow(drops[0], drops[1]),
                s.bottom + narrow((shorts)(rests[0] >> 7), (shorts)(rests[1] >> 7)));
    }
}

INLINE floats fraction(floats value) {
    return value - f_floor(value);
}

/* Grey pixels stay as they are, whatever their divisions by zero give. */
static TARGET void torch_hue(uint8_t *const *rgb, size_t n, float shift) {
    const float unit = (float)(1.0 / 255), scale = 255.999f;
    uint8_t *r = rgb[0], *g = rgb[1], *b = rgb[2];
    for (size_t i = 0; i < n; i += WIDTH) {
        const sorted s = sort_levels(AT(bytes, r + i), AT(bytes, g + i), AT(bytes, b + i));
        const bytes sixths = ~s.red_leads & ((s.green_leads & 6) ^ 4), is_grey = (bytes)(s.top == s.bottom);
        ints sectors[4], middles[4], bottoms[4];
        RF_UNROLLED_FOR (int q = 0; q < 4; q++) {
            const floats top = float_quarter(s.top, q) * unit, span = top - float_quarter(s.bottom, q) * unit;
            const floats angle = (top - float_quarter(s.behind, q) * unit) / span + float_quarter(sixths, q) -
                                 (top - float_quarter(s.ahead, q) * unit) / span;
            const floats hue = fraction(fraction(angle * (float)(1.0 / 6) + 1) + shift) * 6;
            sectors[q] = truncated(hue);
            const floats saturation = span / top, fade = saturation * fraction(hue), rest = 1 - saturation;
            const bytes is_even = (bytes)((sectors[q] & 1) == 0);
            middles[q] = truncated((floats)b_select(is_even, (bytes)(fade + rest), (bytes)(1 - fade)) * top * scale);
            bottoms[q] = truncated(rest * top * scale);
        }
        arrange(r + i, g + i, b + i, narrow_quarters(sectors), s.top,
                b_select(is_grey, s.top, narrow_quarters(middles)), b_select(is_grey, s.top, narrow_quarters(bottoms)));
    }
}
