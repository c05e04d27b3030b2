/* Included before each of the decoder's files. The scratch is one allocation, so AddressSanitizer would not see a
 * part of it overrun the next; here each part gets poisoned bytes behind it, and so before the next. */
#ifndef FUZZ_RED_ZONES_H
#define FUZZ_RED_ZONES_H

#include <sanitizer/asan_interface.h>

#include "../../src/common.h"

enum { RED_ZONE = 4096 };

static inline void *take_with_red_zone(rf_arena *arena, size_t bytes) {
    const size_t zone = bytes ? RED_ZONE : 0;
    uint8_t *taken = rf_take(arena, bytes + zone);
    if (taken) ASAN_POISON_MEMORY_REGION(taken + bytes, zone);
    return taken;
}

#define rf_take take_with_red_zone

#endif
