/* Included before each of the decoder's files. The scratch is one allocation, so AddressSanitizer would not see a
 * part of it overrun the next; here each part gets poisoned bytes behind it, and so before the next. */
#include <sanitizer/asan_interface.h>

#include "../../src/common.h"

static inline void *take_with_red_zone(rf_arena *arena, size_t bytes) {
    const size_t zone = bytes ? 4096 : 0;
    uint8_t *taken = rf_take(arena, bytes + zone);
    if (taken) ASAN_POISON_MEMORY_REGION(taken + bytes, zone);
    return taken;
}

#define rf_take take_with_red_zone
