/* A file's Huffman codes: checking them, and building the tables that decode them. */
#ifndef RF_JPEG_HUFFMAN_H
#define RF_JPEG_HUFFMAN_H

#include "../include/jpeg.h"
#include "../simd/jpeg/huffman.h"

enum { RF_MOST_CODE_TABLES = 3 * 3 };

/* A "code" is as in the file: how many symbols have each length, then the symbols. */
size_t rf_count_symbols(const uint8_t *code);

/* Whether libjpeg-turbo takes it. In such a code, 16 ones are never a symbol. */
bool rf_is_valid_code(const uint8_t *code, bool is_dc);

/* Builds the file's tables in `room`, and lists them in the stream. Returns the blocks of a period. */
int rf_build_tables(rf_stream *stream, rf_code_table room[RF_MOST_CODE_TABLES], const rf_jpeg *jpeg);

#endif
