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
INLINE unsigned bits_of(ints truths);
INLINE unsigned bits_within(doubles value, double limit); /* 0 <= value < limit */
INLINE bool any_bit(words value);
/* `mark` in the lanes that have some of `bits`, which are under 2^31, and zero in the others. */
INLINE words mark_lanes_with(words value, uint32_t bits, uint32_t mark);

/* Each lane has a slot of `count` (1, 2 or 4) words at its offset from `origin`. Loads vector number `index` of those,
 * in such an order that evens() and odds(), applied once or twice, give one word of every slot.
 *
 * These are plain loads: a gather instruction is several times slower on many CPUs (AMD's before Zen 3, and Intel's
 * with the Downfall microcode), and NEON has none. */
INLINE words load_slots(const uint8_t *origin, const ptrdiff_t *offsets, int index, int count);
INLINE words evens(words a, words b);
INLINE words odds(words a, words b);

/* Stores the low `size` (1 to 3) bytes of each lane, with no gaps, and nothing past them. */
INLINE void store_narrow(uint8_t *to, words value, int size);

/* The low bytes of the lanes of four vectors, in order. */
INLINE words low_bytes(const words *four);

INLINE floats f_from_ints(ints value) {
    return __builtin_convertvector(value, floats);
}

INLINE ints lane_numbers(void) {
    static const int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return AT(ints, numbers);
}

INLINE unsigned bits_below(words x, uint32_t width, words y, uint32_t height) {
    return bits_of((x < width) & (y < height));
}

/* All ones in the lanes that have a bit. */
INLINE words lanes_of(unsigned bits) {
    return (words)((EACH(words, bits) & EACH(words, 1u) << (words)lane_numbers()) != 0);
}

#endif
