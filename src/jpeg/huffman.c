#include "huffman.h"

enum {
    ENTRIES = 1 << RF_INDEX_BITS,
    /* A block may end with its last coefficient and no symbol for that. So a pair's first symbol advances at most
     * this far, and the last places of a block take one symbol at a time. */
    MOST_FIRST_ADVANCE = 6,
    UNDECIDED = 0xff
};

size_t rf_count_symbols(const uint8_t *code) {
    size_t count = 0;
    for (int i = 0; i < RF_LONGEST_CODE; i++) count += code[i];
    return count;
}

bool rf_is_valid_code(const uint8_t *code, bool is_dc) {
    int used = 0;
    for (int i = 0; i < RF_LONGEST_CODE; i++) used = 2 * used + code[i];
    for (size_t i = 0, count = is_dc ? rf_count_symbols(code) : 0; i < count; i++)
        if (code[RF_LONGEST_CODE + i] > 15) return false;
    return used < 1 << RF_LONGEST_CODE;
}

static inline void fill(rf_step *steps, int count, rf_step step) {
    for (int i = 0; i < count; i++) memcpy(steps + i, &step, sizeof step);
}

/* `deciding` gets the bits of each index that its step depends on. */
static void build_singles(rf_code_table *table, uint8_t *deciding, const uint8_t *code, bool is_dc) {
    table->symbols = code + RF_LONGEST_CODE;
    table->is_dc = is_dc;
    int entry = 0;
    for (int length = 1, bits = 0, symbol = 0; length <= RF_LONGEST_CODE; length++, bits *= 2) {
        const int end = bits + code[length - 1];
        table->to_symbol[length] = symbol - bits;
        table->above[length] = end << (RF_LONGEST_CODE - length);
        for (; length < RF_INDEX_BITS && bits < end; bits++, symbol++) {
            const int meaning = table->symbols[symbol], half = ENTRIES >> (length + 1);
            fill(table->steps + entry, half, rf_step_of(is_dc, (unsigned)bits, length, meaning, false));
            fill(table->steps + entry + half, half, rf_step_of(is_dc, (unsigned)bits, length, meaning, true));
            const int size = meaning & 15;
            memset(deciding + entry, size > RF_LONGEST_VALUE ? UNDECIDED : length + (size > 0), 2 * (size_t)half);
            entry += 2 * half;
        }
        symbol += end - bits;
        bits = end;
    }
    table->above[RF_LONGEST_CODE + 1] = INT32_MAX;
    memset(deciding + entry, UNDECIDED, (size_t)(ENTRIES - entry));
    for (int length = RF_INDEX_BITS; entry < ENTRIES; entry++) {
        while (entry << (RF_LONGEST_CODE - RF_INDEX_BITS) >= table->above[length]) length++;
        table->steps[entry] = (rf_step){.first_advance = (uint8_t)length};
    }
}

static void build_pairs(rf_code_table *pairs, const rf_code_table *singles, const uint8_t *deciding) {
    *pairs = *singles;
    for (int entry = 0; entry < ENTRIES;) {
        const rf_step first = singles->steps[entry];
        const int spare = RF_INDEX_BITS - first.bits;
        if (!first.bits || spare < 1 || first.block_end || first.first_advance > MOST_FIRST_ADVANCE) {
            entry++;
            continue;
        }
        const unsigned first_bits = (unsigned)entry >> spare;
        for (int rest = 0; rest < ENTRIES; rest += 1 << first.bits, entry++) {
            if (deciding[rest] > spare) continue;
            const rf_step second = singles->steps[rest];
            pairs->steps[entry] = (rf_step){.bits = (uint8_t)(first.bits + second.bits),
                                            .first_advance = first.first_advance,
                                            .second_advance = second.first_advance,
                                            .block_end = second.block_end,
                                            .first_value = (uint16_t)(first_bits + first.constant),
                                            .constant = (uint16_t)(second.constant - (first_bits << second.bits))};
        }
    }
}

static bool are_equal(const uint8_t *code, const uint8_t *other) {
    return !memcmp(code, other, RF_LONGEST_CODE) && !memcmp(code, other, RF_LONGEST_CODE + rf_count_symbols(code));
}

int rf_build_tables(rf_stream *stream, rf_code_table room[RF_MOST_CODE_TABLES], const rf_jpeg *jpeg) {
    const rf_code_table *dc[3] = {0}, *ac[3] = {0}; /* an AC table of singles is followed by that of pairs */
    int component_of[RF_MOST_MCU_BLOCKS], blocks = 0;
    bool all_share = true;
    for (int c = 0; c < jpeg->channels; c++) {
        const rf_jpeg_component *component = jpeg->components + c;
        for (int other = 0; other < c; other++) {
            if (are_equal(component->dc, jpeg->components[other].dc)) dc[c] = dc[other];
            if (are_equal(component->ac, jpeg->components[other].ac)) ac[c] = ac[other];
        }
        uint8_t deciding[ENTRIES];
        if (!dc[c]) {
            build_singles(room, deciding, component->dc, true);
            dc[c] = room++;
        }
        if (!ac[c]) {
            build_singles(room, deciding, component->ac, false);
            build_pairs(room + 1, room, deciding);
            ac[c] = room;
            room += 2;
        }
        all_share &= dc[c] == dc[0] && ac[c] == ac[0];
        for (int i = 0; i < component->across * component->down; i++) component_of[blocks++] = c;
    }

    const int period = all_share ? 1 : blocks;
    for (int block = 0; block < RF_WINDOW_BLOCKS; block++) {
        const rf_code_table **tables = stream->tables + block * RF_COEFFICIENTS;
        const rf_code_table *singles = ac[component_of[(block + period - 1) % period]];
        for (int k = 0; k < 63 - MOST_FIRST_ADVANCE; k++) tables[k] = singles + 1;
        for (int k = 63 - MOST_FIRST_ADVANCE; k < 63; k++) tables[k] = singles;
        tables[63] = dc[component_of[block % period]];
        stream->whole_periods[block + 1] = (uint32_t)(block / period * period * RF_COEFFICIENTS);
    }
    return period;
}
