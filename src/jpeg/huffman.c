#include "huffman.h"

enum { ENTRIES = 1 << RF_INDEX_BITS, UNDECIDED = 0xff };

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

/* Steps are stored, and added field by field, as whole numbers. */
static inline uint64_t as_number(rf_step step) {
    uint64_t number;
    memcpy(&number, &step, sizeof number);
    return number;
}

static inline void fill(rf_step *steps, int count, uint64_t step) {
    for (int i = 0; i < count; i++) memcpy(steps + i, &step, sizeof step);
}

/* `room_needed` gets the bits that an index must have left for each step to be its second symbol. */
static void build_singles(rf_code_table *table, uint8_t *room_needed, const uint8_t *code, bool is_dc) {
    table->symbols = code + RF_LONGEST_CODE;
    table->is_dc = is_dc;
    int entry = 0;
    for (int length = 1, bits = 0, symbol = 0; length <= RF_LONGEST_CODE; length++, bits *= 2) {
        const int end = bits + code[length - 1];
        table->to_symbol[length] = symbol - bits;
        table->above[length] = end << (RF_LONGEST_CODE - length);
        for (; length < RF_INDEX_BITS && bits < end; bits++, symbol++) {
            const int meaning = table->symbols[symbol], size = meaning & 15, half = ENTRIES >> (length + 1);
            const bool slow = size > RF_LONGEST_VALUE || length + size > RF_MOST_STEP_BITS;
            for (int positive = 0; positive < 2; positive++)
                fill(table->steps + entry + positive * half, half,
                     as_number(slow ? (rf_step){.advance = (uint8_t)length}
                                    : rf_step_of(is_dc, (unsigned)bits, length, meaning, positive)));
            const int needed = RF_MAX(length + (size > 0), length + size - (RF_MOST_STEP_BITS - RF_INDEX_BITS));
            memset(room_needed + entry, slow ? UNDECIDED : needed, 2 * (size_t)half);
            entry += 2 * half;
        }
        symbol += end - bits;
        bits = end;
    }
    table->above[RF_LONGEST_CODE + 1] = INT32_MAX;
    memset(room_needed + entry, UNDECIDED, (size_t)(ENTRIES - entry));
    for (int length = RF_INDEX_BITS; entry < ENTRIES; entry++) {
        while (entry << (RF_LONGEST_CODE - RF_INDEX_BITS) >= table->above[length]) length++;
        table->steps[entry] = (rf_step){.advance = (uint8_t)length};
    }
}

static void build_pairs(rf_code_table *pairs, const rf_code_table *singles, const uint8_t *room_needed) {
    *pairs = *singles;
    for (int entry = 0; entry < ENTRIES;) {
        const rf_step first = singles->steps[entry];
        const int spare = RF_INDEX_BITS - first.bits;
        if (!first.bits || spare < 1 || first.block_end || first.advance > RF_MOST_FIRST_ADVANCE) {
            entry += first.bits && spare > 0 ? 1 << spare : 1;
            continue;
        }
        const unsigned first_bits = (unsigned)entry >> spare;
        const uint64_t alone = as_number(first), in_constant = as_number((rf_step){.constant = (uint16_t)first_bits});
        const uint64_t leading =
            as_number((rf_step){first.bits, first.advance, .first_shift = (uint8_t)(16 * first.advance),
                                .first_value = (uint16_t)(first_bits + first.constant)});
        for (int rest = 0; rest < ENTRIES; rest += 1 << first.bits, entry++) {
            const uint64_t both =
                leading + as_number(singles->steps[rest]) - (in_constant << singles->steps[rest].bits);
            fill(pairs->steps + entry, 1, room_needed[rest] <= spare ? both : alone);
        }
    }
}

static bool are_equal(const uint8_t *code, const uint8_t *other) {
    return !memcmp(code, other, RF_LONGEST_CODE) && !memcmp(code, other, RF_LONGEST_CODE + rf_count_symbols(code));
}

/* Returns the tables of an earlier component with the same codes, or builds them. */
static const rf_component_tables *tables_of(rf_component_tables room[3], const rf_jpeg_component *components, int c) {
    for (int other = 0; other < c; other++)
        if (are_equal(components[c].dc, components[other].dc) && are_equal(components[c].ac, components[other].ac))
            return room + other;
    rf_component_tables *tables = room + c;
    uint8_t room_needed[ENTRIES];
    build_singles(&tables->dc, room_needed, components[c].dc, true);
    build_singles(&tables->last_ac, room_needed, components[c].ac, false);
    build_pairs(&tables->ac, &tables->last_ac, room_needed);
    return tables;
}

int rf_build_tables(rf_stream *stream, rf_component_tables room[3], const rf_jpeg *jpeg) {
    const rf_component_tables *by_block[RF_MOST_MCU_BLOCKS] = {0};
    int blocks = 0;
    bool all_share = true;
    for (int c = 0; c < jpeg->channels; c++) {
        const rf_component_tables *tables = tables_of(room, jpeg->components, c);
        all_share &= tables == room;
        for (int i = 0; i < jpeg->components[c].across * jpeg->components[c].down; i++) by_block[blocks++] = tables;
    }
    const int period = all_share ? 1 : blocks;
    stream->tables[RF_PERIOD_START] = &by_block[0]->dc;
    for (int block = 1; block < RF_INDEXED_BLOCKS; block++) {
        const rf_component_tables *own = by_block[(block - 1) % period];
        const rf_code_table **tables = stream->tables + block * RF_COEFFICIENTS;
        for (int k = 0; k < 63; k++) tables[k] = &own->ac;
        for (int k = 63 - RF_MOST_FIRST_ADVANCE; k < 63; k++) tables[k] = &own->last_ac;
        tables[63] = &by_block[block % period]->dc;
    }
    for (int block = 0; block < RF_INDEXED_BLOCKS; block++)
        stream->whole_periods[block + 1] = (uint32_t)(block / period * period * RF_COEFFICIENTS);
    return period;
}
