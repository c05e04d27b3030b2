/* One step of Huffman decoding, and the tables that drive it.
 *
 * A step looks up the next bits, and writes one or two coefficients into cleared blocks, in zigzag order. It does not
 * branch at the end of a block: its index runs on from block to block, and selects the table of the next step. */
#ifndef RF_SIMD_JPEG_HUFFMAN_H
#define RF_SIMD_JPEG_HUFFMAN_H

#include "../../common.h"

enum {
    RF_COEFFICIENTS = 64,
    RF_MOST_MCU_BLOCKS = 8,
    RF_LONGEST_CODE = 16,
    RF_LONGEST_VALUE = 11,
    RF_INDEX_BITS = 11,
    RF_LANES = 4,
    RF_BURST_STEPS = 24,                      /* between two looks at a lane's limits */
    RF_BURST_BLOCKS = RF_BURST_STEPS / 2 + 2, /* that a burst can reach into */
    RF_WINDOW_BLOCKS = 1 + RF_MOST_MCU_BLOCKS + RF_BURST_BLOCKS,

    /* Added to each DC difference. A run past the end of a block leaves the next one without it. */
    RF_DC_MARK = 0x4000
};

/* The index includes the last symbol's sign bit, so its value is all the bits of the step plus a constant. */
typedef struct {
    uint8_t bits;           /* 0 if the index is too short to tell; `first_advance` is then a length to try first */
    uint8_t first_advance;  /* to the first symbol's coefficient */
    uint8_t second_advance; /* 0 without a second symbol */
    uint8_t block_end;      /* 63 for an end of block, and otherwise 0 */
    uint16_t first_value, constant;
} rf_step;

typedef struct {
    rf_step steps[1 << RF_INDEX_BITS];
    /* By length: the first 16 bits that are above its codes, and what takes such a code to its place in `symbols`. */
    int32_t above[RF_LONGEST_CODE + 2], to_symbol[RF_LONGEST_CODE + 1];
    const uint8_t *symbols;
    bool is_dc;
} rf_code_table;

/* The tables repeat after a "period" of blocks: an MCU or, if all components share them, one block. */
typedef struct {
    const rf_code_table *tables[RF_WINDOW_BLOCKS * RF_COEFFICIENTS]; /* by a place's index */
    uint32_t whole_periods[RF_WINDOW_BLOCKS + 1];                    /* by block, in coefficients */
    const uint8_t *bytes;                                            /* the scan, unstuffed */
} rf_stream;

enum { RF_PERIOD_START = RF_COEFFICIENTS - 1 };

/* A decoder's whole state. Two with the same `bit` and rewound `index` give the same coefficients from there on. */
typedef struct {
    size_t bit;
    size_t index; /* of the last coefficient that is done; RF_PERIOD_START before a period's first */
    int16_t *origin;
} rf_place;

typedef struct {
    rf_place place;
    size_t bit_limit; /* becomes 0 at bits that are no code, where the lane then stays */
    const int16_t *write_limit;
} rf_lane;

#define RF_STEP_INLINE static inline __attribute__((always_inline))

RF_STEP_INLINE rf_step rf_step_of(bool is_dc, unsigned code, int length, int symbol, bool positive) {
    const int size = symbol & 15;
    const bool ends = !is_dc && !size && symbol != 0xf0;
    if (size > RF_LONGEST_VALUE) return (rf_step){.first_advance = (uint8_t)length};
    const unsigned constant = (is_dc ? RF_DC_MARK : 0) - (code << size) - (positive ? 0 : (1u << size) - 1);
    return (rf_step){.bits = (uint8_t)(length + size),
                     .first_advance = (uint8_t)(ends ? 1 : 1 + (symbol >> 4)),
                     .block_end = ends ? 63 : 0,
                     .constant = (uint16_t)constant};
}

RF_STEP_INLINE rf_step rf_long_step(const rf_code_table *table, int length, uint64_t word) {
    const int32_t first_bits = (int32_t)(word >> (64 - RF_LONGEST_CODE));
    while (first_bits >= table->above[length]) length++;
    if (length > RF_LONGEST_CODE) return (rf_step){0};
    const int code = first_bits >> (RF_LONGEST_CODE - length), symbol = table->symbols[code + table->to_symbol[length]];
    return rf_step_of(table->is_dc, (unsigned)code, length, symbol, word << length >> 63);
}

/* At least 57 bits, from the top down. */
RF_STEP_INLINE uint64_t rf_peek(const uint8_t *bytes, size_t bit) {
    uint64_t word;
    memcpy(&word, bytes + bit / 8, sizeof word);
    return __builtin_bswap64(word) << bit % 8;
}

/* `bit` and `index` stand for those of the lane's place, so that they can stay in registers. */
RF_STEP_INLINE void rf_take_step(const rf_stream *stream, const uint8_t *bytes, rf_lane *lane, size_t *bit,
                                 size_t *index) {
    const uint64_t word = rf_peek(bytes, *bit);
    const rf_code_table *table = stream->tables[*index];
    const rf_step *step = table->steps + (word >> (64 - RF_INDEX_BITS));
    int16_t *origin = lane->place.origin;
    const size_t bits = step->bits;
    if (__builtin_expect(bits, 1)) {
        *index += step->first_advance;
        origin[*index] = (int16_t)step->first_value;
        *index = (*index + step->second_advance) | step->block_end;
        origin[*index] = (int16_t)((word >> (-bits & 63)) + step->constant);
        *bit += bits;
        return;
    }
    const rf_step found = rf_long_step(table, step->first_advance, word);
    if (found.bits) {
        *index = (*index + found.first_advance) | found.block_end;
        origin[*index] = (int16_t)((word >> (64 - found.bits)) + found.constant);
        *bit += found.bits;
    } else {
        lane->bit_limit = 0;
    }
}

/* Brings the index back into the first period. */
RF_STEP_INLINE void rf_rewind(const rf_stream *stream, rf_place *place) {
    const size_t back = stream->whole_periods[(place->index + 1) / RF_COEFFICIENTS];
    place->index -= back;
    place->origin += back;
}

RF_STEP_INLINE int16_t *rf_next_coefficient(const rf_place *place) {
    return place->origin + place->index + 1;
}

#endif
