/* Upsampling and colour conversion, 32 pixels at a time. */

/* Chroma less 128, as words. Each lane picks from 16 samples of its own, which are `apart`. */
INLINE vec blend_chroma(const uint8_t *near, const uint8_t *far, ptrdiff_t apart, vec picks, vec rounding) {
    const vec most = V(maddubs_epi16)(V(shuffle_epi8)(load_lanes(near, near + apart), picks), V(set1_epi16)(0x0309));
    const vec rest = V(maddubs_epi16)(V(shuffle_epi8)(load_lanes(far, far + apart), picks), V(set1_epi16)(0x0103));
    return V(srai_epi16)(V(add_epi16)(V(add_epi16)(most, rest), rounding), 4);
}

INLINE vec widen(vec bytes, int half) {
    return half ? V(unpackhi_epi8)(bytes, (vec){0}) : V(unpacklo_epi8)(bytes, (vec){0});
}

/* Red's and blue's factors are halved and rounded, which changes no result; green's is taken apart to fit a word. */
INLINE void convert(vec rgb[3], vec luma, vec cb, vec cr) {
    const vec green = word_pairs(RF_GREEN_OF_CB, RF_GREEN_OF_CR + 65536);
    const vec low = V(madd_epi16)(V(unpacklo_epi16)(cb, cr), green),
              high = V(madd_epi16)(V(unpackhi_epi16)(cb, cr), green);
    const vec halves = V(packs_epi32)(V(srai_epi32)(low, 15), V(srai_epi32)(high, 15));
    rgb[0] = V(add_epi16)(luma, V(mulhrs_epi16)(V(add_epi16)(cr, cr), V(set1_epi16)((RF_RED_OF_CR + 2) / 4)));
    rgb[1] = V(add_epi16)(V(sub_epi16)(luma, cr), V(mulhrs_epi16)(halves, V(set1_epi16)(1 << 14)));
    rgb[2] = V(add_epi16)(luma, V(mulhrs_epi16)(V(add_epi16)(cb, cb), V(set1_epi16)((RF_BLUE_OF_CB + 2) / 4)));
}

/* Each channel is shuffled once, so that its bytes stand where one of the three results wants them. */
INLINE void store_rgb(uint8_t *to, const vec *channels) {
    static const uint8_t spread[3][16] = {{0, 11, 6, 1, 12, 7, 2, 13, 8, 3, 14, 9, 4, 15, 10, 5},
                                          {5, 0, 11, 6, 1, 12, 7, 2, 13, 8, 3, 14, 9, 4, 15, 10},
                                          {10, 5, 0, 11, 6, 1, 12, 7, 2, 13, 8, 3, 14, 9, 4, 15}};
    static const int8_t thirds[18] = {0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0, -1};
    vec placed[3];
    RF_UNROLLED_FOR (int c = 0; c < 3; c++) placed[c] = V(shuffle_epi8)(channels[c], load_twice(spread[c]));
    RF_UNROLLED_FOR (int i = 0; i < 3; i++) {
        const vec red_green = V(blendv_epi8)(placed[0], placed[1], load_twice(thirds + (i + 1) % 3));
        store_lanes(to + 16 * i, to + 48 + 16 * i, V(blendv_epi8)(red_green, placed[2], load_twice(thirds + i)));
    }
}

INLINE void store_rgbx(uint8_t *to, const vec *channels) {
    const vec spare = V(set1_epi8)(-1);
    RF_UNROLLED_FOR (int half = 0; half < 2; half++, to += 32) {
        const vec first =
            half ? V(unpackhi_epi8)(channels[0], channels[1]) : V(unpacklo_epi8)(channels[0], channels[1]);
        const vec second = half ? V(unpackhi_epi8)(channels[2], spare) : V(unpacklo_epi8)(channels[2], spare);
        store_lanes(to, to + 64, V(unpacklo_epi16)(first, second));
        store_lanes(to + 16, to + 80, V(unpackhi_epi16)(first, second));
    }
}

INLINE void colour_row(uint8_t *restrict to, const rf_sample_rows *restrict rows, const rf_colouring *colouring,
                       const bool blends) {
    const ptrdiff_t left = colouring->left, last = left + colouring->width - 32, plane_stride = colouring->plane_stride;
    const rf_pixel_order order = colouring->order;
    const int shift = colouring->shift, smooth = colouring->smooth;
    /* The second turn is one vector, which overlaps the one before. */
    for (ptrdiff_t x = left; x < last + 32;) {
        x = RF_MIN(x, last);
        const vec picks[2] = {load_twice(colouring->picks[x & 1]), load_twice(colouring->picks[x & 1] + 16)};
        const vec rounding = word_pairs(rows->rounding[x & 1] - 16 * 128, rows->rounding[~x & 1] - 16 * 128);
        for (; x <= last; x += 32) {
            const ptrdiff_t at = (x >> shift) - smooth;
            vec words[2][3], channels[3];
            RF_UNROLLED_FOR (int half = 0; half < 2; half++) {
                vec chroma[2];
                RF_UNROLLED_FOR (int c = 0; c < 2; c++)
                    chroma[c] =
                        blends ? blend_chroma(rows->near[c] + at, rows->far[c] + at, 16 >> shift, picks[half], rounding)
                               : V(sub_epi16)(widen(load(rows->near[c] + x), half), V(set1_epi16)(128));
                convert(words[half], widen(load(rows->luma + x), half), chroma[0], chroma[1]);
            }
            RF_UNROLLED_FOR (int c = 0; c < 3; c++) channels[c] = V(packus_epi16)(words[0][c], words[1][c]);
            if (order == RF_PLANES) {
                RF_UNROLLED_FOR (int c = 0; c < 3; c++) store(to + c * plane_stride + (x - left), channels[c]);
            } else if (order == RF_RGB) {
                store_rgb(to + 3 * (x - left), channels);
            } else {
                store_rgbx(to + 4 * (x - left), channels);
            }
        }
    }
}

static TARGET void colour(uint8_t *restrict to, const rf_sample_rows *rows, const rf_colouring *colouring) {
    if (colouring->width < 32)
        rf_jpeg_scalar.colour(to, rows, colouring);
    else if (colouring->blends)
        colour_row(to, rows, colouring, true);
    else
        colour_row(to, rows, colouring, false);
}
