/* What every entry point shares: kernel sets, views and the workspace.
 * The headers of this folder are also the binding's declarations: keep them to plain C types.
 *
 * A request says what to do, and is only read, so it may serve again and on several threads at once. The addresses
 * of the images come with each call. Nothing keeps state or allocates during a call. */
#ifndef RESIZEFAST_H
#define RESIZEFAST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { RF_SCALAR, RF_AVX2, RF_AVX512, RF_NEON, RF_ISA_COUNT } rf_isa;

/* Whether this build has the set, and this CPU and operating system can run it. */
bool rf_isa_usable(rf_isa isa);
const char *rf_isa_name(rf_isa isa);

/* What a value is. Whatever is only copied may have any size, and counts as the first. */
typedef enum { RF_SAMPLE_BYTES, RF_SAMPLE_UINT16, RF_SAMPLE_INT32, RF_SAMPLE_FLOAT32 } rf_sample;

/* Channel c of pixel (y, x) lies at  row + origin + x * pixel_stride + c * channel_stride,  where row is
 * y * row_stride or, `by_rows`, the address that is stored at  rows + y * row_stride.
 * A call adds the image's address to `rows` if the view is `by_rows`, and otherwise to `origin`. */
typedef struct {
    int64_t origin, rows;
    int64_t height, width, channels;
    int64_t item; /* bytes per value */
    int64_t row_stride, pixel_stride, channel_stride;
    bool padded; /* 3 channels in 4 bytes, and the spare one may be read and overwritten */
    bool by_rows;
    bool swapped;   /* the bytes of a value are not in the CPU's order */
    uint8_t sample; /* an rf_sample. Only a source needs these two */
} rf_view;

typedef struct {
    int top, left, height, width;
} rf_rect;

typedef enum {
    RF_DONE,
    RF_NEEDS_SCRATCH, /* call again, with `needed` bytes */
    RF_DOUBTFUL       /* the result might not be the peer's, which must take the case */
} rf_status;

typedef struct {
    void *scratch;
    size_t scratch_bytes;
    size_t needed;
    int ran; /* the rf_isa of the call's kernels in the low 4 bits, and an RF_RAN bit for each that it used */
} rf_workspace;

#endif
