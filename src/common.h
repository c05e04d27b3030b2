/* Small tools that every part of the C uses. */
#ifndef RF_COMMON_H
#define RF_COMMON_H

#include <stdbool.h>
#include <string.h>

#include "include/resizefast.h"

#define RF_MIN(a, b) ((a) < (b) ? (a) : (b))
#define RF_MAX(a, b) ((a) > (b) ? (a) : (b))
#define RF_CLAMP(value, low, high) RF_MIN(RF_MAX(value, low), high)
#define RF_DIVIDE_UP(value, unit) (((value) + (unit) - 1) / (unit))
#define RF_ROUND_UP(value, unit) (RF_DIVIDE_UP(value, unit) * (unit))

#if defined(__clang__)
#define RF_UNROLLED_FOR _Pragma("clang loop unroll(full)") for
#else
#define RF_UNROLLED_FOR _Pragma("GCC unroll 16") for
#endif

enum { RF_LINE = 64 };

static inline uint8_t *rf_row(const rf_view *view, int64_t y) {
    int64_t base = view->rows ? (int64_t)((const uintptr_t *)(uintptr_t)view->rows)[y] : y * view->row_stride;
    return (uint8_t *)(uintptr_t)(base + view->origin);
}

/* Hands out the caller's scratch. Past its end it only counts, so that a run can say what it needs. */
typedef struct {
    uint8_t *base;
    size_t size, used;
} rf_arena;

static inline rf_arena rf_arena_over(void *scratch, size_t bytes) {
    return (rf_arena){scratch, bytes, 0};
}

static inline bool rf_arena_full(const rf_arena *arena) {
    return arena->used > arena->size;
}

/* Aligned to a cache line; NULL once the arena is full. */
static inline void *rf_take(rf_arena *arena, size_t bytes) {
    size_t at = arena->used + (-((uintptr_t)arena->base + arena->used) & (RF_LINE - 1));
    arena->used = at + bytes;
    return rf_arena_full(arena) ? NULL : arena->base + at;
}

/* A run's answer when its arena is full. The next scratch may be aligned differently. */
static inline int64_t rf_arena_shortfall(const rf_arena *arena) {
    return -(int64_t)(arena->used + RF_LINE);
}

#endif
