/* Conversion to floats. */

typedef struct {
    vec_float gain, gain_rest, mean, scale, scale_rest;
    vec table_at;
} coefficients;

INLINE coefficients coefficients_at(const rf_lanes *lanes, size_t lane) {
    return (coefficients){V(loadu_ps)(lanes->gain + lane),       V(loadu_ps)(lanes->gain_rest + lane),
                          V(loadu_ps)(lanes->mean + lane),       V(loadu_ps)(lanes->scale + lane),
                          V(loadu_ps)(lanes->scale_rest + lane), v_load(lanes->table_at + lane)};
}

INLINE vec_float times_split(vec_float value, vec_float factor, vec_float rest) {
    return V(fmadd_ps)(value, factor, V(mul_ps)(value, rest));
}

INLINE void convert_values(uint8_t *to, vec bits, coefficients k, rf_float_type type, bool use_formula,
                           const uint32_t *table) {
    if (use_formula) {
        vec_float value = times_split(V(cvtepi32_ps)(bits), k.gain, k.gain_rest);
        value = times_split(V(sub_ps)(value, k.mean), k.scale, k.scale_rest);
        if (type == RF_FLOAT16) {
            v_store_float16(to, value);
            return;
        }
        bits = v_float_bits(value);
        if (type == RF_BFLOAT16) { /* to nearest, ties to even */
            vec odd = V_BITS (and)(V(srli_epi32)(bits, 16), V(set1_epi32)(1));
            bits = V(srli_epi32)(V(add_epi32)(bits, V(add_epi32)(odd, V(set1_epi32)(0x7fff))), 16);
        }
    } else {
        bits = v_look_up(table, V(add_epi32)(bits, k.table_at));
    }
    if (type == RF_FLOAT32)
        v_store(to, bits);
    else
        v_store_low_halves(to, bits);
}

INLINE void convert_block(uint8_t *to, const uint8_t *from, coefficients k, rf_float_type type, bool use_formula,
                          const uint32_t *table) {
    convert_values(to, v_load_bytes_as_ints(from), k, type, use_formula, table);
}

/* Unless there are three channels, all vectors have the same coefficients, and those stay in registers. */
INLINE void convert_row(uint8_t *restrict to, const uint8_t *from, size_t n, const rf_lanes *restrict lanes,
                        rf_float_type type, bool use_formula) {
    const size_t item = type == RF_FLOAT32 ? 4 : 2;
    const uint32_t *table = lanes->table;
    size_t x = 0;
    if (lanes->channels != 3) {
        const coefficients k = coefficients_at(lanes, 0);
        for (; x + VEC_BYTES <= n; x += VEC_BYTES)
            RF_UNROLLED_FOR (size_t i = 0; i < VEC_BYTES; i += VEC_INTS)
                convert_block(to + (x + i) * item, from + x + i, k, type, use_formula, table);
    } else {
        for (; x + 3 * VEC_INTS <= n; x += 3 * VEC_INTS)
            RF_UNROLLED_FOR (size_t i = 0; i < 3 * VEC_INTS; i += VEC_INTS)
                convert_block(to + (x + i) * item, from + x + i, coefficients_at(lanes, i), type, use_formula, table);
    }
    for (; x < n; x += VEC_INTS) { /* the last vector overlaps the one before; 12 lanes suit any channels */
        const size_t at = RF_MIN(x, n - VEC_INTS);
        convert_block(to + at * item, from + at, coefficients_at(lanes, at % 12), type, use_formula, table);
    }
}

static TARGET void convert(uint8_t *to, const uint8_t *from, size_t n, const rf_lanes *lanes) {
    if (n < VEC_INTS)
        rf_kernels_scalar.convert(to, from, n, lanes);
    else if (!lanes->use_formula)
        convert_row(to, from, n, lanes, lanes->type, false);
    else if (lanes->type == RF_FLOAT32)
        convert_row(to, from, n, lanes, RF_FLOAT32, true);
    else if (lanes->type == RF_FLOAT16)
        convert_row(to, from, n, lanes, RF_FLOAT16, true);
    else
        convert_row(to, from, n, lanes, RF_BFLOAT16, true);
}

/* Four pixels to a lane. A shuffle widens one channel of them, in either order. */
INLINE void convert_pixel_rows(uint8_t *to, const uint8_t *from, const rf_converting *job, rf_float_type type) {
    const rf_converting c = *job;
    const ptrdiff_t item = type == RF_FLOAT32 ? 4 : 2, step = c.layout.step, last = (ptrdiff_t)c.pixels - VEC_INTS;
    const ptrdiff_t first = c.mirror ? last * step : 0, advance = c.mirror ? -step : step;
    const vec order = v_each_lane(c.mirror ? _mm_setr_epi32(3, 2, 1, 0) : _mm_setr_epi32(0, 1, 2, 3));
    const v_quads quads = v_quads_of((int)step, c.mirror);
    const vec places = V(add_epi32)(V(madd_epi16)(order, V(set1_epi32)((int)step)), quads.skipped);
    vec masks[3];
    coefficients k[3];
    RF_UNROLLED_FOR (int i = 0; i < 3; i++) {
        masks[i] = V(add_epi32)(places, V(set1_epi32)((int)c.layout.offset[i] - 256)); /* clears the other bytes */
        k[i] = coefficients_at(c.lanes + i, 0);
    }
    for (int y = 0; y < c.rows; y++) {
        const uint8_t *row = from + y * c.from_pitch + first;
        uint8_t *planes[3];
        RF_UNROLLED_FOR (int i = 0; i < 3; i++) planes[i] = to + y * c.to_pitch + i * c.plane_pitch;
        for (ptrdiff_t x = 0;; x = last) {
            for (; x <= last; x += VEC_INTS) {
                const vec pixels = v_load_quads(row + x * advance, &quads);
                RF_UNROLLED_FOR (int i = 0; i < 3; i++)
                    convert_values(planes[i] + x * item, V(shuffle_epi8)(pixels, masks[i]), k[i], type, true, NULL);
            }
            if (x == last + VEC_INTS) break;
        }
    }
}

static TARGET void convert_pixels(uint8_t *to, const uint8_t *from, const rf_converting *job) {
    if (job->lanes->type == RF_FLOAT32)
        convert_pixel_rows(to, from, job, RF_FLOAT32);
    else if (job->lanes->type == RF_FLOAT16)
        convert_pixel_rows(to, from, job, RF_FLOAT16);
    else
        convert_pixel_rows(to, from, job, RF_BFLOAT16);
}
