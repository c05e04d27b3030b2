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

/* The three stages of Pillow's hue take turns over a few vectors: in one loop, the CPU would wait for the divisions. */
enum { STAGED = 16 };

typedef struct {
    bytes top, span, hues;
    shorts moves[2]; /* from the greatest channel's hue, in 512ths of a level: only whole ones end in zeros */
    shorts saturations[2];
    bytes red_leads, green_leads;
} pillow_hsv;

/* A grey pixel divides by zero. Its hue and saturation then only meet factors of zero. */
INLINE void divide(pillow_hsv *to, sorted s) {
    const bytes span = s.top - s.bottom;
    to->top = s.top;
    to->span = span;
    to->red_leads = s.red_leads;
    to->green_leads = s.green_leads;
    RF_UNROLLED_FOR (int h = 0; h < 2; h++) {
        const words lead = (words)weigh(s.ahead, 85, s.behind, -85, h);
        ints move[2], saturation[2];
        RF_UNROLLED_FOR (int k = 0; k < 2; k++) {
            const floats span_256 = as_floats(quarter_at(span, 2 * h + k, 1));
            move[k] = truncated(as_floats((ints)w_zip((words){0}, lead, k)) / span_256);
            saturation[k] = truncated(span_256 * (255.0f / 256) / float_quarter(s.top, 2 * h + k));
        }
        to->moves[h] = narrow_ints(move[0], move[1]);
        to->saturations[h] = narrow_ints(saturation[0], saturation[1]);
    }
}

INLINE void turn(pillow_hsv *p, uint8_t shift) {
    const bytes move = narrow_signed(p->moves[0] >> 9, p->moves[1] >> 9);
    const bytes whole = narrow_signed((p->moves[0] & 511) == 0, (p->moves[1] & 511) == 0);
    const bytes hues = move + b_select(p->red_leads, (bytes)((signed_bytes)move < 0), p->green_leads ^ 170);
    p->hues = hues + (whole & falls_short(hues)) + shift;
}

INLINE void restore(uint8_t *r, uint8_t *g, uint8_t *b, const pillow_hsv *p) {
    /* On a border this gives the end of the sector before, which is the same colour. */
    const bytes hues = p->hues, thrice = hues + hues + hues;
    const bytes sectors =
        narrow((shorts)w_high_product(widen(hues, 0), 6 * 257), (shorts)w_high_product(widen(hues, 1), 6 * 257));
    const bytes fades = (thrice + thrice + sectors) ^ BY_SECTOR(sectors, 1, 0, 1, 0, 1, 0);
    shorts drops[2], lifts[2];
    RF_UNROLLED_FOR (int h = 0; h < 2; h++) { /* top * saturation * fade has 24 bits; by way of the rest, 16 do */
        const words fade = widen(fades, h), span = widen(p->span, h);
        const words rest = span * 255 - widen(p->top, h) * (words)p->saturations[h];
        drops[h] = (shorts)nearest_255th(span * fade - nearest_255th(rest * fade));
        lifts[h] = (shorts)(rest >> 7);
    }
    arrange(r, g, b, sectors, p->top, p->top - narrow(drops[0], drops[1]),
            p->top - p->span + narrow(lifts[0], lifts[1]));
}

static TARGET void pillow_hue(uint8_t *const *rgb, size_t n, uint8_t shift) {
    pillow_hsv staged[STAGED];
    for (size_t at = 0; at < n; at += STAGED * WIDTH) {
        uint8_t *r = rgb[0] + at, *g = rgb[1] + at, *b = rgb[2] + at;
        const size_t count = RF_MIN((n - at) / WIDTH, STAGED);
        for (size_t i = 0; i < count; i++)
            divide(staged + i,
                   sort_levels(AT(bytes, r + i * WIDTH), AT(bytes, g + i * WIDTH), AT(bytes, b + i * WIDTH)));
        for (size_t i = 0; i < count; i++) turn(staged + i, shift);
        for (size_t i = 0; i < count; i++) restore(r + i * WIDTH, g + i * WIDTH, b + i * WIDTH, staged + i);
    }
}

INLINE floats fraction(floats value) {
    return value - f_floor(value);
}

typedef struct {
    floats hues[4], saturations[4];
    bytes top, is_grey;
} torch_hsv;

INLINE floats levels_of(bytes values, int quarter) {
    return float_quarter(values, quarter) * (float)(1.0 / 255);
}

INLINE void divide_as_torch(torch_hsv *to, sorted s) {
    const bytes sixths = ~s.red_leads & ((s.green_leads & 6) ^ 4);
    to->top = s.top;
    to->is_grey = (bytes)(s.top == s.bottom);
    RF_UNROLLED_FOR (int q = 0; q < 4; q++) {
        const floats top = levels_of(s.top, q), span = top - levels_of(s.bottom, q);
        to->hues[q] =
            (top - levels_of(s.behind, q)) / span + float_quarter(sixths, q) - (top - levels_of(s.ahead, q)) / span;
        to->saturations[q] = span / top;
    }
}

INLINE void turn_as_torch(torch_hsv *p, float shift) {
    RF_UNROLLED_FOR (int q = 0; q < 4; q++)
        p->hues[q] = fraction(fraction(p->hues[q] * (float)(1.0 / 6) + 1) + shift) * 6;
}

/* Grey pixels stay as they are, whatever their divisions by zero gave. */
INLINE void restore_as_torch(uint8_t *r, uint8_t *g, uint8_t *b, const torch_hsv *p) {
    const float scale = 255.999f;
    ints sectors[4], middles[4], bottoms[4];
    RF_UNROLLED_FOR (int q = 0; q < 4; q++) {
        const floats top = levels_of(p->top, q), rest = 1 - p->saturations[q];
        const floats fade = p->saturations[q] * fraction(p->hues[q]);
        sectors[q] = truncated(p->hues[q]);
        const bytes is_even = (bytes)((sectors[q] & 1) == 0);
        middles[q] = truncated((floats)b_select(is_even, (bytes)(fade + rest), (bytes)(1 - fade)) * top * scale);
        bottoms[q] = truncated(rest * top * scale);
    }
    arrange(r, g, b, narrow_quarters(sectors), p->top, b_select(p->is_grey, p->top, narrow_quarters(middles)),
            b_select(p->is_grey, p->top, narrow_quarters(bottoms)));
}

static TARGET void torch_hue(uint8_t *const *rgb, size_t n, float shift) {
    torch_hsv staged[STAGED];
    for (size_t at = 0; at < n; at += STAGED * WIDTH) {
        uint8_t *r = rgb[0] + at, *g = rgb[1] + at, *b = rgb[2] + at;
        const size_t count = RF_MIN((n - at) / WIDTH, STAGED);
        for (size_t i = 0; i < count; i++)
            divide_as_torch(staged + i,
                            sort_levels(AT(bytes, r + i * WIDTH), AT(bytes, g + i * WIDTH), AT(bytes, b + i * WIDTH)));
        for (size_t i = 0; i < count; i++) turn_as_torch(staged + i, shift);
        for (size_t i = 0; i < count; i++) restore_as_torch(r + i * WIDTH, g + i * WIDTH, b + i * WIDTH, staged + i);
    }
}
