/* A libFuzzer target. Besides what the sanitizers watch, the vector set must agree with the scalar one, and a crop or a
 * resize with the whole picture. */
#undef NDEBUG
#include "jpeg.h"

#include <assert.h>
#include <stdlib.h>

#include "red_zones.h"

enum { MOST_PIXELS = 1 << 21, MOST_SCRATCH = 16 << 20, PIXELS_OF_A_BAND = 350000, LONGEST_RESULT = 40 };

static uint64_t random_state;

static int below(int bound) {
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    return (int)((random_state >> 33) % (unsigned)bound);
}

/* Mapping new memory each time would take half of a run. */
static rf_workspace lend_scratch(size_t bytes) {
    static uint8_t memory[RED_ZONE + MOST_SCRATCH + RED_ZONE];
    uint8_t *scratch = memory + RED_ZONE;
    assert(bytes <= MOST_SCRATCH);
    ASAN_POISON_MEMORY_REGION(memory, RED_ZONE + bytes + RED_ZONE);
    ASAN_UNPOISON_MEMORY_REGION(scratch, bytes);
    return (rf_workspace){memset(scratch, below(256), bytes), bytes};
}

typedef rf_status entry_point(const rf_resize_request *, uintptr_t, uintptr_t, rf_isa, rf_workspace *);

/* Returns the target's bytes, or NULL in doubt. */
static uint8_t *run(entry_point *entry, const rf_resize_request *request, const void *source, rf_isa isa) {
    const rf_view *view = &request->target;
    uint8_t *target = malloc((size_t)(view->height * view->width * (view->channels + view->padded)));
    rf_workspace workspace = lend_scratch(0);
    rf_status status;
    while ((status = entry(request, (uintptr_t)source, (uintptr_t)target, isa, &workspace)) == RF_NEEDS_SCRATCH)
        workspace = lend_scratch(workspace.needed);
    if (status == RF_DONE) return target;
    free(target);
    return NULL;
}

static rf_view view_of(int height, int width, int channels, int pixel_stride) {
    return (rf_view){.height = height,
                     .width = width,
                     .channels = channels,
                     .item = 1,
                     .row_stride = width * pixel_stride,
                     .pixel_stride = pixel_stride,
                     .channel_stride = pixel_stride == 1 ? height * width : 1,
                     .padded = pixel_stride == 4};
}

static rf_rect random_rect(int height, int width) {
    const int top = below(2) ? below(height) : 0, left = below(2) ? below(width) : 0;
    const int rows = below(2) ? 1 + below(height - top) : height - top;
    return (rf_rect){top, left, rows, below(2) ? 1 + below(width - left) : width - left};
}

static uint8_t value_at(const rf_view *view, const uint8_t *bytes, int64_t y, int64_t x, int64_t c) {
    return bytes[y * view->row_stride + x * view->pixel_stride + c * view->channel_stride];
}

/* A part may be sound where the whole is doubted. */
static void check_part(const rf_jpeg *jpeg, const rf_view *whole_view, const uint8_t *whole, rf_isa isa) {
    rf_resize_request request = {.source = *whole_view, .crop = random_rect(jpeg->height, jpeg->width)};
    request.place = (rf_rect){0, 0, request.crop.height, request.crop.width};
    const bool resizes = !below(request.crop.height * request.crop.width > PIXELS_OF_A_BAND ? 2 : 8);
    rf_axis *axes[2] = {0};
    if (resizes) {
        const rf_rule rule = below(2) ? RF_TRIANGLE : RF_TWO_POINT;
        request.place.height = 1 + below(LONGEST_RESULT);
        request.place.width = 1 + below(LONGEST_RESULT);
        request.down = axes[0] =
            rf_axis_new(rule, 0, request.crop.height, request.place.height, 0, request.crop.height);
        request.across = axes[1] = rf_axis_new(rule, 0, request.crop.width, request.place.width, 0, request.crop.width);
        request.flags = below(2) * RF_VFLIP;
    }
    if (jpeg->channels == 1 && below(2)) request.source.channels = 1;
    const int channels = (int)request.source.channels, pixel_stride = channels == 1 ? 1 : (int[]){1, 3, 4}[below(3)];
    const rf_view view = request.target = view_of(request.place.height, request.place.width, channels, pixel_stride);
    uint8_t *part = run(rf_resize_jpeg, &request, jpeg, isa);
    uint8_t *resized = whole && resizes ? run(rf_resize, &request, whole, isa) : NULL;
    assert(part || !whole);
    for (int y = 0; whole && y < view.height; y++)
        for (int x = 0; x < view.width; x++)
            for (int c = 0; c < channels; c++)
                assert(value_at(&view, part, y, x, c) ==
                       (resizes ? value_at(&view, resized, y, x, c)
                                : value_at(whole_view, whole, request.crop.top + y, request.crop.left + x, c)));
    free(part);
    free(resized);
    rf_axis_free(axes[0]);
    rf_axis_free(axes[1]);
}

int LLVMFuzzerTestOneInput(const uint8_t *file, size_t bytes) {
    rf_isa best = RF_ISA_COUNT - 1;
    while (!rf_isa_usable(best)) best--;
    random_state = 0;
    for (size_t i = 0; i < bytes; i++) random_state = 31 * random_state + file[i];

    rf_jpeg jpeg, by_scalar;
    const bool opens = rf_jpeg_open(file, bytes, best, &jpeg);
    assert(opens == rf_jpeg_open(file, bytes, RF_SCALAR, &by_scalar));
    if (!opens) return 0;
    assert(jpeg.scan_end == by_scalar.scan_end);
    const size_t pixels = (size_t)jpeg.height * (size_t)jpeg.width;
    assert(pixels <= 256 * bytes);
    if (pixels > MOST_PIXELS) return 0;

    const rf_view view = view_of(jpeg.height, jpeg.width, 3, 3);
    const rf_resize_request request = {view, view, rf_all_of(&view), rf_all_of(&view)};
    uint8_t *whole = run(rf_resize_jpeg, &request, &jpeg, best),
            *expected = run(rf_resize_jpeg, &request, &jpeg, RF_SCALAR);
    assert(whole && expected ? !memcmp(whole, expected, 3 * pixels) : whole == expected);
    check_part(&jpeg, &view, whole, below(4) ? best : RF_SCALAR);
    free(whole);
    free(expected);
    return 0;
}
