/* Small tools that every part of the C uses. */
#ifndef RF_COMMON_H
#define RF_COMMON_H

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
    const int64_t down = y * view->row_stride;
    return (uint8_t *)(uintptr_t)((view->by_rows ? *(const intptr_t *)(uintptr_t)(view->rows + down) : down) +
                                  view->origin);
}

static inline void rf_move_rows(rf_view *view, int64_t bytes) {
    *(view->by_rows ? &view->rows : &view->origin) += bytes;
}

/* A rectangle of the image at `address`. */
static inline rf_view rf_view_at(const rf_view *whole, uintptr_t address, rf_rect rect) {
    rf_view view = *whole;
    rf_move_rows(&view, (int64_t)address + rect.top * view.row_stride);
    view.origin += rect.left * view.pixel_stride;
    view.height = rect.height;
    view.width = rect.width;
    return view;
}

static inline rf_rect rf_all_of(const rf_view *view) {
    return (rf_rect){0, 0, (int)view->height, (int)view->width};
}

/* Hands out the caller's scratch. Past its end it only counts, so that a run can say what it needs. */
typedef struct {
    uint8_t *base;
    size_t size, used;
} rf_arena;

static inline rf_arena rf_arena_of(const rf_workspace *workspace) {
    return (rf_arena){workspace->scratch, workspace->scratch_bytes, 0};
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
static inline rf_status rf_ask_for_scratch(rf_workspace *workspace, const rf_arena *arena) {
    workspace->needed = arena->used + RF_LINE;
    return RF_NEEDS_SCRATCH;
}

#endif
