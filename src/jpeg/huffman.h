/* A file's Huffman codes: checking them, and building the tables that decode them. */
#ifndef RF_JPEG_HUFFMAN_H
#define RF_JPEG_HUFFMAN_H

#include "../include/jpeg.h"
#include "../simd/jpeg/huffman.h"

typedef struct {
    rf_code_table dc, ac;
    rf_code_table last_ac; /* without pairs, as a block may end with its last coefficient and no symbol for that */
} rf_component_tables;

/* A "code" is as in the file: how many symbols have each length, then the symbols. */
size_t rf_count_symbols(const uint8_t *code);

/* Whether libjpeg-turbo takes it. In such a code, 16 ones are never a symbol. */
bool rf_is_valid_code(const uint8_t *code, bool is_dc);

/* Builds the file's tables in `room`, and lists them in the stream. Returns the blocks of a period. */
int rf_build_tables(rf_stream *stream, rf_component_tables room[3], const rf_jpeg *jpeg);

#endif
