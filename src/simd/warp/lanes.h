/* The types of the warps' vector layer. Arithmetic on them is the compiler's own; each set's file defines LANES,
 * TARGET and the operations declared here, and then includes set.h. A lane is a pixel, so doubles come in halves. */
#ifndef RF_WARP_LANES_H
#define RF_WARP_LANES_H

#include "kernels.h"

#define INLINE static inline __attribute__((always_inline)) TARGET
#define OUT_OF_LINE static __attribute__((noinline)) TARGET

enum { HALF = LANES / 2, ALL_LANES = (1 << LANES) - 1 };

typedef int32_t ints __attribute__((vector_size(4 * LANES)));
typedef uint32_t words __attribute__((vector_size(4 * LANES)));
typedef float floats __attribute__((vector_size(4 * LANES)));
typedef double doubles __attribute__((vector_size(4 * LANES)));

/* A vector at any address, as a value or to assign to. */
#define AT(type, address) (((struct __attribute__((packed, may_alias)) { type value; } *)(address))->value)
/* The same number in every lane. Subtracting zero keeps the sign of a zero. */
#define EACH(type, number) ((number) - (type){0})

INLINE doubles d_fma(doubles a, doubles b, doubles c);
INLINE floats f_fma(floats a, floats b, floats c);
INLINE doubles d_floor(doubles value);
INLINE floats f_floor(floats value);
INLINE floats f_round(floats value); /* ties to even */
INLINE floats f_clamp(floats value, float low, float high);
INLINE ints i_clamp(ints value, int32_t low, int32_t high);
INLINE words w_min(words a, words b);

INLINE doubles d_from_ints(ints value, int half);
/* These truncate. NaN, and whatever does not fit, becomes one of the two ends of the range. */
INLINE ints i_from_doubles(doubles low, doubles high);
INLINE ints i_from_floats(floats value);

/* These give a bit for each lane. */
INLINE unsigned bits_below(words value, uint32_t limit);
INLINE unsigned bits_within(doubles value, double limit); /* 0 <= value < limit */
/* Whether a lane has none of the bits `none` in `a`, and some of the bits `some` in `b`. */
INLINE bool any_lane_with(words a, uint32_t none, words b, uint32_t some);

/* Of `count` (2 or 4) vectors in memory, loads number `index` in such an order that evens() and odds(), applied once
 * or twice, give every count-th word in its order in memory. */
INLINE words load_to_split(const uint8_t *from, int index, int count);
INLINE words evens(words a, words b);
INLINE words odds(words a, words b);

/* Stores the low `size` (1 to 3) bytes of each lane, with no gaps, and nothing past them. */
INLINE void store_narrow(uint8_t *to, words value, int size);

INLINE floats f_from_ints(ints value) {
    return __builtin_convertvector(value, floats);
}

INLINE ints lane_numbers(void) {
    static const int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return AT(ints, numbers);
}

#endif
