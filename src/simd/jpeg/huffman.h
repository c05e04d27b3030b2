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
    RF_LANES = 3, /* a fourth does not fit the registers of x86 */
    RF_PEEK_STEPS = 3,
    RF_MOST_STEP_BITS = 57 / RF_PEEK_STEPS,   /* longer symbols take the slow way */
    RF_MOST_FIRST_ADVANCE = 3,                /* to the first of two symbols, so that one 64-bit store reaches it */
    RF_BURST_STEPS = 24,                      /* between two looks at a lane's limits */
    RF_BURST_BLOCKS = RF_BURST_STEPS / 2 + 2, /* that a burst can reach into */
    RF_BURST_BYTES = RF_BURST_STEPS * (RF_LONGEST_CODE + RF_LONGEST_VALUE) / 8 + 16, /* and that it can read */
    RF_INDEXED_BLOCKS = 1 + RF_MOST_MCU_BLOCKS + RF_BURST_BLOCKS,
    RF_STREAM_BYTES = 48 << 10,

    /* Added to each DC difference. A run past the end of a block leaves the next one without it. */
    RF_DC_MARK = 0x4000
};

/* The index includes the last symbol's sign bit, so its value is all the bits of the step plus a constant. */
typedef struct {
    uint8_t bits;        /* 0 if the index is too short to tell; `advance` is then a length of code to try first */
    uint8_t advance;     /* to the last symbol's coefficient */
    uint8_t block_end;   /* 63 for an end of block, and otherwise 0 */
    uint8_t first_shift; /* 16 times the advance to the first of two symbols */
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
    const rf_code_table *tables[RF_INDEXED_BLOCKS * RF_COEFFICIENTS]; /* by a place's index */
    uint32_t whole_periods[RF_INDEXED_BLOCKS + 1];                    /* by block, in coefficients */
    uint8_t bytes[RF_STREAM_BYTES];                                   /* a part of the scan, unstuffed */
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

/* A lane's place while it runs. The last coefficient goes out with the next step, whose store then has an address
 * that is known early. */
typedef struct {
    size_t bit, index;
    uint64_t word; /* the bits from `bit` on */
    uint16_t value;
} rf_cursor;

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a step stores four coefficients as one number");

/* Keeps gcc from holding what it derives from a value as well, for which it would spill. */
#define RF_PIN(value) __asm__ volatile("" : "+r"(value))

#define RF_STEP_INLINE static inline __attribute__((always_inline))

RF_STEP_INLINE rf_step rf_step_of(bool is_dc, unsigned code, int length, int symbol, bool positive) {
    const int size = symbol & 15;
    const bool ends = !is_dc && !size && symbol != 0xf0;
    const unsigned constant = (is_dc ? RF_DC_MARK : 0) - (code << size) - (positive ? 0 : (1u << size) - 1);
    return (rf_step){.bits = (uint8_t)(length + size),
                     .advance = (uint8_t)(ends ? 1 : 1 + (symbol >> 4)),
                     .block_end = ends ? 63 : 0,
                     .constant = (uint16_t)constant};
}

RF_STEP_INLINE rf_step rf_long_step(const rf_code_table *table, int length, uint64_t word) {
    const int32_t first_bits = (int32_t)(word >> (64 - RF_LONGEST_CODE));
    while (first_bits >= table->above[length]) length++;
    if (length > RF_LONGEST_CODE) return (rf_step){0};
    const int code = first_bits >> (RF_LONGEST_CODE - length), symbol = table->symbols[code + table->to_symbol[length]];
    if ((symbol & 15) > RF_LONGEST_VALUE) return (rf_step){0};
    return rf_step_of(table->is_dc, (unsigned)code, length, symbol, word << length >> 63);
}

/* At least 57 bits, from the top down. */
RF_STEP_INLINE uint64_t rf_peek(const uint8_t *bytes, size_t bit) {
    uint64_t word;
    memcpy(&word, bytes + bit / 8, sizeof word);
    return __builtin_bswap64(word) << bit % 8;
}

RF_STEP_INLINE rf_cursor rf_cursor_at(const rf_place *place) {
    return (rf_cursor){place->bit, place->index, .value = (uint16_t)place->origin[place->index]};
}

/* The cursor's word must be peeked at least every RF_PEEK_STEPS. */
RF_STEP_INLINE void rf_take_step(const rf_stream *stream, rf_lane *lane, rf_cursor *at) {
    const rf_step *step = stream->tables[at->index]->steps + (at->word >> (64 - RF_INDEX_BITS));
    RF_PIN(step);
    const size_t bits = step->bits;
    int16_t *origin = *(int16_t *volatile *)&lane->place.origin; /* loaded each time, to spare a register */
    if (__builtin_expect(!bits, 0)) {
        RF_PIN(at->index);
        RF_PIN(at->bit);
        origin[at->index] = (int16_t)at->value;
        const uint64_t word = rf_peek(stream->bytes, at->bit);
        const rf_step found = rf_long_step(stream->tables[at->index], step->advance, word);
        if (found.bits) {
            at->index = (at->index + found.advance) | found.block_end;
            at->value = (uint16_t)((word >> (64 - found.bits)) + found.constant);
            at->bit += found.bits;
        } else {
            lane->bit_limit = 0;
        }
        at->word = rf_peek(stream->bytes, at->bit);
        return;
    }
    const uint64_t four = (uint64_t)step->first_value << step->first_shift | at->value;
    memcpy(origin + at->index, &four, sizeof four);
    at->index = (at->index + step->advance) | step->block_end;
    RF_PIN(at->index);
    at->value = (uint16_t)((at->word >> (-bits & 63)) + step->constant);
    at->word <<= bits;
    at->bit += bits;
    RF_PIN(at->bit);
    RF_PIN(at->value);
}

/* Moves the place to the cursor, with its index rewound into the first period. */
RF_STEP_INLINE void rf_settle(const rf_stream *stream, rf_place *place, const rf_cursor *at) {
    const size_t back = stream->whole_periods[(at->index + 1) / RF_COEFFICIENTS];
    place->origin[at->index] = (int16_t)at->value;
    *place = (rf_place){at->bit, at->index - back, place->origin + back};
}

RF_STEP_INLINE int16_t *rf_next_coefficient(const rf_place *place) {
    return place->origin + place->index + 1;
}

#endif
