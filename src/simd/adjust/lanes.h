/* The vector layer of colour and blur. Arithmetic on its types is the compiler's own; each set's file defines WIDTH,
 * TARGET and the operations declared here, and then includes set.h.
 *
 * A vector is made of 16-byte blocks. Widening and narrowing stay inside each block, and undo each other. */
#ifndef RF_ADJUST_LANES_H
#define RF_ADJUST_LANES_H

#include "kernels.h"

#define INLINE static inline __attribute__((always_inline)) TARGET

enum { BLOCK = 16, FLOATS = WIDTH / 4 };

typedef uint8_t bytes __attribute__((vector_size(WIDTH)));
typedef int8_t signed_bytes __attribute__((vector_size(WIDTH)));
typedef int16_t shorts __attribute__((vector_size(WIDTH)));
typedef uint16_t words __attribute__((vector_size(WIDTH)));
typedef int32_t ints __attribute__((vector_size(WIDTH)));
typedef uint32_t uints __attribute__((vector_size(WIDTH)));
typedef float floats __attribute__((vector_size(WIDTH)));

/* A vector at any address, as a value or to assign to. */
#define AT(type, address) (((struct __attribute__((packed, may_alias)) { type value; } *)(address))->value)
#define EACH(type, number) ((number) - (type){0})
#if WIDTH == 16
#define EACH_BLOCK(...) ((bytes){__VA_ARGS__})
#else
#define EACH_BLOCK(...) ((bytes){__VA_ARGS__, __VA_ARGS__})
#endif

INLINE bytes b_min(bytes a, bytes b);
INLINE bytes b_max(bytes a, bytes b);
INLINE bytes b_select(bytes mask, bytes where_set, bytes elsewhere);
INLINE bytes b_pick(bytes from, bytes places); /* in each block; a place of 128 or more gives 0 */
INLINE bytes b_zip(bytes a, bytes b, int half);
INLINE words w_zip(words a, words b, int half);
INLINE uints add_bytes(uints sums, bytes values); /* to any of the lanes */

/* Block i comes from  from + i * distance. */
INLINE bytes load_blocks(const uint8_t *from, ptrdiff_t distance);
INLINE ints load_as_ints(const uint8_t *from);
/* Undoes the order in which four vectors of load_as_ints narrow. */
INLINE bytes in_order(bytes narrowed);

/* These saturate. */
INLINE bytes narrow(shorts low, shorts high);
INLINE bytes narrow_signed(shorts low, shorts high);
INLINE shorts narrow_ints(ints low, ints high);

/* a * a_weight + b * b_weight, which must fit. */
INLINE shorts weigh(bytes a, int8_t a_weight, bytes b, int8_t b_weight, int half);
INLINE shorts s_high_product(shorts a, int16_t b);
INLINE words w_high_product(words a, uint16_t b);
INLINE shorts s_round_product(shorts a, int16_t b); /* (a * b + 2^14) >> 15 */

INLINE floats f_fma(floats a, floats b, floats c);
INLINE floats f_floor(floats value);
INLINE floats f_max(floats a, floats b);
/* These take NaN to any number. */
INLINE ints truncated(floats value);
INLINE ints rounded(floats value); /* ties to even */
INLINE bool any(ints mask);

/* The one kernel that is each set's own. */
static TARGET void look_up(uint8_t *values, size_t n, const uint8_t *table);

INLINE words widen(bytes values, int half) {
    return (words)b_zip(values, (bytes){0}, half);
}

/* A quarter of the values, each times 256^place. */
INLINE ints quarter_at(bytes values, int quarter, int place) {
    const uints numbers = (uints)EACH_BLOCK(0, 0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0) + 4 * (uint32_t)quarter;
    return (ints)b_pick(values, (bytes)(numbers << 8 * place | ~(255u << 8 * place)));
}

INLINE floats as_floats(ints values) {
    return __builtin_convertvector(values, floats);
}

INLINE floats float_quarter(bytes values, int quarter) {
    return as_floats(quarter_at(values, quarter, 0));
}

INLINE bytes narrow_quarters(const ints *quarters) {
    return narrow(narrow_ints(quarters[0], quarters[1]), narrow_ints(quarters[2], quarters[3]));
}

INLINE floats multiply_add(floats a, float b, floats c, bool fused) {
    return fused ? f_fma(a, EACH(floats, b), c) : a * b + c;
}

#endif
