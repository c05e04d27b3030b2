/* The kernels that work on one row at a time: shuffles and alpha. */

INLINE void shuffle_rows(const rf_shuffle *shuffle, uint8_t *const *restrict to, const uint8_t *const *restrict from,
                         int rows) {
    for (const rf_shuffle_step *step = shuffle->steps, *end = step + shuffle->whole; step < end; step++) {
        const __m128i mask = _mm_loadu_si128((const void *)step->mask);
        const ptrdiff_t source = step->from, target = step->to;
        RF_UNROLLED_FOR (int row = 0; row < rows; row++)
            _mm_storeu_si128((void *)(to[row] + target),
                             _mm_shuffle_epi8(_mm_loadu_si128((const void *)(from[row] + source)), mask));
    }
}

static TARGET void shuffle(const rf_shuffle *steps, uint8_t *const *to, const uint8_t *const *from, int rows) {
    switch (rows) {
        case 1: shuffle_rows(steps, to, from, 1); break;
        case 2: shuffle_rows(steps, to, from, 2); break;
        case 3: shuffle_rows(steps, to, from, 3); break;
        default: shuffle_rows(steps, to, from, 4);
    }
    for (int row = 0; row < rows; row++) rf_shuffle_exactly(steps, steps->whole, to[row], from[row]);
}

/* (value * alpha + 127) / 255  is the high half of  (value * alpha + 128) * 257. */
INLINE vec multiply_words(vec values, vec alphas) {
    return V(mulhi_epu16)(V(add_epi16)(V(mullo_epi16)(values, alphas), V(set1_epi16)(128)), V(set1_epi16)(257));
}

INLINE vec multiply_bytes(vec values, vec alphas) {
    const vec low = V(set1_epi16)(255);
    vec even = multiply_words(V_BITS (and)(values, low), V_BITS (and)(alphas, low));
    vec odd = multiply_words(V(srli_epi16)(values, 8), V(srli_epi16)(alphas, 8));
    return V_BITS(or)(even, V(slli_epi16)(odd, 8));
}

INLINE vec_float byte_as_float(vec bytes, int index) {
    return V(cvtepi32_ps)(V_BITS (and)(V(srli_epi32)(bytes, 8 * index), V(set1_epi32)(255)));
}

/* 255 * value / alpha is whole or at least 1/255 below the next whole number, and float32 errs by
 * far less. So a nudge of 1/512 makes truncation exact. */
INLINE vec divide_bytes(vec values, vec alphas, int channels) {
    vec result =
        channels == 1 ? V_BITS(setzero)() : V_BITS (and)(values, V(set1_epi32)(channels == 2 ? ~0xff00ff : ~0xffffff));
    alphas = v_zero_bytes_to_255(alphas);
    RF_UNROLLED_FOR (int k = 0; k < 4; k++) {
        if (channels > 1 && k % channels == channels - 1) continue;
        vec_float scale = V(div_ps)(V(set1_ps)(255), byte_as_float(alphas, k - k % channels));
        vec quotient = V(cvttps_epi32)(V(fmadd_ps)(byte_as_float(values, k), scale, V(set1_ps)(1.0f / 512)));
        result = V_BITS(or)(result, V(slli_epi32)(V(min_epi32)(quotient, V(set1_epi32)(255)), 8 * k));
    }
    return result;
}

INLINE vec apply_alpha(vec values, vec alphas, int channels, bool divide) {
    if (channels > 1) { /* each value gets its pixel's alpha, and alpha itself gets 255 */
        const __m128i bytes = _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
        alphas = V(shuffle_epi8)(values, v_each_lane(_mm_or_si128(bytes, _mm_set1_epi8((char)(channels - 1)))));
        alphas = V_BITS(or)(alphas, V(set1_epi32)(channels == 2 ? ~0xff00ff : ~0xffffff));
    }
    if (v_all_ones(alphas)) return values;
    return divide ? divide_bytes(values, alphas, channels) : multiply_bytes(values, alphas);
}

INLINE void alpha_row(uint8_t *to, const uint8_t *from, const uint8_t *alpha, size_t n, int channels, bool divide) {
    size_t at = 0, rest = n % VEC_BYTES;
    for (; at < n - rest; at += VEC_BYTES)
        v_store(to + at, apply_alpha(v_load(from + at), v_load(alpha + at), channels, divide));
    if (rest)
        v_store_part(to + at,
                     apply_alpha(v_load_part(from + at, rest), v_load_part(alpha + at, rest), channels, divide), rest);
}

INLINE void alpha_by_channels(uint8_t *to, const uint8_t *from, const uint8_t *alpha, size_t n, int channels,
                              bool divide) {
    switch (channels) {
        case 1: alpha_row(to, from, alpha, n, 1, divide); break;
        case 2: alpha_row(to, from, alpha, n, 2, divide); break;
        default: alpha_row(to, from, alpha, n, 4, divide);
    }
}

static TARGET void premultiply(uint8_t *to, const uint8_t *from, const uint8_t *alpha, size_t n, int channels) {
    alpha_by_channels(to, from, alpha, n, channels, false);
}

static TARGET void unpremultiply(uint8_t *to, const uint8_t *from, const uint8_t *alpha, size_t n, int channels) {
    alpha_by_channels(to, from, alpha, n, channels, true);
}
