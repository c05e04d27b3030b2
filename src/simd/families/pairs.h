/* Both passes of the families with two taps, in 16-bit lanes.
 *
 * Across, a block makes 8 values. Shuffles of one or more loads bring the two bytes of each value together, and each
 * weight is split into two bytes:  16 * high + low  for LINEAR, and  2 * high + low  for LINEAR_EXACT. */

enum { PAIRED_ROWS = 4, BLOCK_VALUES = RF_BLOCK / 2, LIMBS = 2 };

INLINE int low_bits(rf_family family) {
    return family == RF_FAMILY_LINEAR ? 4 : 1;
}

/* Walks the values block by block, and returns the most loads that one needs. With tables, it fills them: for each
 * vector the low and the high weights and `batch` shuffles, and for each shuffle the place of each block. */
INLINE int list_pairs(const rf_row_job *job, uint8_t *vectors, int32_t *places) {
    const rf_axis *axis = job->axis;
    const int step = job->step, last_block = (int)job->readable - RF_BLOCK, bits = low_bits(job->family);
    const size_t entries = LIMBS + (size_t)job->batch;
    int most = 0, loads = 0, loaded = 0;
    for (size_t x = (size_t)job->first, value = 0; x < (size_t)(job->first + job->count); x++) {
        const int from = (axis->start[x] - job->origin) * step, second = (axis->count[x] - 1) * step;
        const int32_t first_weight = rf_pair_weight(axis, (int)x, 0), second_weight = rf_pair_weight(axis, (int)x, 1);
        const int low = (first_weight & ((1 << bits) - 1)) | (second_weight & ((1 << bits) - 1)) << 8;
        const int high = (uint8_t)(PAIR_SIGN * (first_weight >> bits)) | (uint8_t)(PAIR_SIGN * (second_weight >> bits))
                                                                             << 8;
        for (int c = 0; c < step; c++, value++) {
            if (value % BLOCK_VALUES == 0) loads = 0;
            if (!loads || from + c + second >= loaded + RF_BLOCK) {
                loaded = RF_MIN(from, last_block);
                if (places)
                    places[(value / WORDS * job->batch + loads) * BLOCKS + value % WORDS / BLOCK_VALUES] = loaded;
                most = RF_MAX(most, loads + 1);
                loads++;
            }
            if (!vectors) continue;
            uint16_t *entry = (uint16_t *)(vectors + value / WORDS * entries * WIDTH) + value % WORDS;
            entry[0] = (uint16_t)low;
            entry[WORDS] = (uint16_t)high;
            entry[(LIMBS + loads - 1) * WORDS] = (uint16_t)((from + c - loaded) * 0x101 + (second << 8));
        }
    }
    return most;
}

static TARGET void plan_pairs(rf_row_job *job, rf_arena *arena) {
    const size_t vectors = RF_DIVIDE_UP((size_t)job->count * job->step, WORDS);
    job->strip_rows = PAIRED_ROWS;
    job->batch = list_pairs(job, NULL, NULL);
    const size_t table_bytes = vectors * (LIMBS + job->batch) * WIDTH, places = vectors * job->batch * BLOCKS;
    job->tables[0] = rf_take(arena, table_bytes);
    job->tables[1] = rf_take(arena, places * sizeof(int32_t));
    if (rf_arena_full(arena)) return;
    list_pairs(job, memset(job->tables[0], NO_BYTE, table_bytes), memset(job->tables[1], 0, places * sizeof(int32_t)));
}

INLINE void across_pairs(const rf_row_job *job, const uint8_t *const *strip, ptrdiff_t from_at, uint8_t *const *targets,
                         ptrdiff_t to_at, rf_family family) {
    const uint8_t *rows[PAIRED_ROWS];
    uint8_t *to[PAIRED_ROWS];
    RF_UNROLLED_FOR (int r = 0; r < PAIRED_ROWS; r++) rows[r] = strip[r] + from_at, to[r] = targets[r];
    const bytes *table = job->tables[0];
    const int32_t *places = job->tables[1];
    const ptrdiff_t loads = job->batch;
    for (const ptrdiff_t end = to_at + 2 * (ptrdiff_t)job->count * job->step; to_at < end; to_at += WIDTH) {
        const bytes low = table[0], high = table[1], *shuffles_end = table + LIMBS + loads;
        bytes pairs[PAIRED_ROWS];
        RF_UNROLLED_FOR (int r = 0; r < PAIRED_ROWS; r++)
            pairs[r] = pick(load_blocks(rows[r] + places[0], rows[r] + places[BLOCKS - 1]), table[LIMBS]);
        for (table += LIMBS + 1, places += BLOCKS; table < shuffles_end; table++, places += BLOCKS)
            RF_UNROLLED_FOR (int r = 0; r < PAIRED_ROWS; r++)
                pairs[r] |= pick(load_blocks(rows[r] + places[0], rows[r] + places[BLOCKS - 1]), *table);
        RF_UNROLLED_FOR (int r = 0; r < PAIRED_ROWS; r++) {
            words fine = weigh_pairs(pairs[r], low), coarse = weigh_pairs(pairs[r], high);
            if (family == RF_FAMILY_LINEAR)
                fine >>= 4;
            else
                coarse += coarse;
            RF_AT(words, to[r] + to_at) = PAIR_SIGN < 0 ? fine - coarse : fine + coarse;
        }
    }
}

/* For LINEAR_EXACT, a 256th of the sum is  above + (below - above) * weight / 256,  and its fraction cannot matter.
 * A negative difference is 65536 too large as a word. */
INLINE words between(words above, words below, words first, words second, rf_family family) {
    if (family == RF_FAMILY_LINEAR) return (high_product(above, first) + high_product(below, second) + 2) >> 2;
    return (above + high_product(below - above, second) - (second & ~(words)(below >= above)) + 128) >> 8;
}

INLINE void down_pair(uint8_t *to, const rf_taps *taps, ptrdiff_t at, size_t n, rf_family family) {
    const int32_t *weights = taps->weights;
    const uint8_t *above = taps->rows[0] + at, *below = taps->rows[taps->count - 1] + at;
    const words first = EACH(words, (uint16_t)weights[0]);
    const words second = EACH(words, (uint16_t)(family == RF_FAMILY_LINEAR ? weights[1] : weights[1] << 8));
    RF_EACH_RUN (x, n, WIDTH) {
        words halves[2];
        RF_UNROLLED_FOR (size_t i = 0; i < 2; i++)
            halves[i] = between(RF_AT(words, above + 2 * x + i * WIDTH), RF_AT(words, below + 2 * x + i * WIDTH), first,
                                second, family);
        RF_AT(bytes, to + x) = bytes_of_words(halves[0], halves[1]);
    }
}

INLINE words mean_of_four(bytes above, bytes below) {
    return (weigh_pairs(above, EACH(bytes, 1)) + weigh_pairs(below, EACH(bytes, 1)) + 2) >> 2;
}

/* A block of the source makes 8 values, but only 6 of pixels with 3. The spare bytes of a store are written again. */
INLINE size_t halve_pixels(uint8_t *to, const uint8_t *above, const uint8_t *below, size_t n, int step) {
    const size_t each = step == 3 ? 6 : BLOCK_VALUES, run = 2 * BLOCKS * each;
    const bytes neighbours = step == 2   ? EACH_BLOCK(0, 2, 1, 3, 4, 6, 5, 7, 8, 10, 9, 11, 12, 14, 13, 15)
                             : step == 3 ? EACH_BLOCK(0, 3, 1, 4, 2, 5, 6, 9, 7, 10, 8, 11, 0, 0, 0, 0)
                                         : EACH_BLOCK(0, 4, 1, 5, 2, 6, 3, 7, 8, 12, 9, 13, 10, 14, 11, 15);
    const size_t reach = step == 3 ? run + 6 : run;
    if (n < reach) return 0;
    RF_EACH_RUN (x, n - (reach - run), run) {
        words halves[2];
        RF_UNROLLED_FOR (size_t i = 0; i < 2; i++) {
            const size_t at = 2 * x + i * run;
            const bytes a = step == 3 ? load_blocks(above + at, above + at + 12) : RF_AT(bytes, above + at);
            const bytes b = step == 3 ? load_blocks(below + at, below + at + 12) : RF_AT(bytes, below + at);
            halves[i] = step == 1 ? mean_of_four(a, b) : mean_of_four(pick(a, neighbours), pick(b, neighbours));
        }
        const bytes means = bytes_of_words(halves[0], halves[1]);
        if (step == 3)
            store_blocks(to + x, to + x + 12,
                         pick(means, EACH_BLOCK(0, 1, 2, 3, 4, 5, 8, 9, 10, 11, 12, 13, 0, 0, 0, 0)));
        else
            RF_AT(bytes, to + x) = means;
    }
    return n - (reach - run);
}

static TARGET void halve(uint8_t *to, const uint8_t *above, const uint8_t *below, size_t n, int step) {
    const size_t done = step == 1   ? halve_pixels(to, above, below, n, 1)
                        : step == 3 ? halve_pixels(to, above, below, n, 3)
                        : step == 4 ? halve_pixels(to, above, below, n, 4)
                                    : halve_pixels(to, above, below, n, 2);
    if (done < n) rf_families_scalar.halve(to + done, above + 2 * done, below + 2 * done, n - done, step);
}
