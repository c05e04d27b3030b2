/* The vector layer of the families. Arithmetic on its types is the compiler's own; each set's file defines WIDTH,
 * TARGET, PAIR_SIGN and the operations declared here, and then includes set.h. A vector is made of 16-byte blocks. */
#ifndef RF_FAMILY_LANES_H
#define RF_FAMILY_LANES_H

#include "kernels.h"

#define INLINE static inline __attribute__((always_inline)) TARGET

enum { BLOCKS = WIDTH / RF_BLOCK, WORDS = WIDTH / 2, INTS = WIDTH / 4, DOUBLES = WIDTH / 8, NO_BYTE = 128 };

typedef uint8_t bytes __attribute__((vector_size(WIDTH)));
typedef uint16_t words __attribute__((vector_size(WIDTH)));
typedef int32_t ints __attribute__((vector_size(WIDTH)));
typedef uint32_t uints __attribute__((vector_size(WIDTH)));
typedef float floats __attribute__((vector_size(WIDTH)));
typedef double doubles __attribute__((vector_size(WIDTH)));

#define EACH(type, number) ((number) - (type){0})
#if WIDTH == 16
#define EACH_BLOCK(...) ((bytes){__VA_ARGS__})
#else
#define EACH_BLOCK(...) ((bytes){__VA_ARGS__, __VA_ARGS__})
#endif

/* With one block to a vector, these ignore `second`. Otherwise that is stored last. */
INLINE bytes load_blocks(const uint8_t *first, const uint8_t *second);
INLINE void store_blocks(uint8_t *first, uint8_t *second, bytes value);

/* These stay inside each block. */
INLINE bytes pick(bytes from, bytes places); /* NO_BYTE gives 0 */
INLINE ints zip_ints(ints a, ints b, int half);
INLINE ints zip_int_pairs(ints a, ints b, int half);

/* These keep the order of the values, and saturate. */
INLINE words words_of(ints low, ints high);
INLINE bytes bytes_of_words(words low, words high); /* which are below 32768 */
INLINE bytes bytes_of_ints(const ints *quarters);

INLINE ints load_words(const uint8_t *from);
INLINE void store_words(uint8_t *to, ints values); /* which fit */
INLINE void store_float16(uint8_t *to, floats values);

/* Half a vector of a deep family's samples: from memory, or of ints or floats. */
INLINE doubles load_doubles(const uint8_t *from, rf_family family);
INLINE doubles doubles_of(ints values, int half, bool are_floats);
INLINE floats floats_of(doubles low, doubles high);
INLINE ints truncated(doubles low, doubles high); /* what overflows becomes INT32_MIN */
INLINE ints rounded(floats values);               /* ties to even */

INLINE ints byte_product(ints byte_values, ints weights); /* for weights that fit int16 */
INLINE words high_product(words a, words b);

/* a0 * b0 + a1 * b1 for the two bytes of each word. Two weights sum to 128 at most; if one of them may be that large,
 * both are multiplied by PAIR_SIGN. */
INLINE words weigh_pairs(bytes values, bytes weights);

INLINE floats as_floats(ints values) {
    return __builtin_convertvector(values, floats);
}

#endif
