/* The alpha kernels on all 65536 pairs of a value and an alpha. A resize cannot show them all: what it
 * divides was multiplied first. */
#include <string.h>

#include "../../src/simd/resize/kernels.h"
#include "support.h"

enum { PAIRS = 65536, LONGEST_TAIL = 130 };

static int expected_value(int value, int alpha, bool divide) {
    if (!divide) return (value * alpha + 127) / 255;
    return alpha ? RF_MIN(255 * value / alpha, 255) : value;
}

/* Each channel meets every pair once in PAIRS pixels. With `runs`, an alpha lasts for 256 pixels, as fast paths want.
 */
static void check_row(rf_isa isa, bool divide, int channels, size_t pixels, bool runs, bool in_place) {
    check_describe("%s: divide %d, %zu pixels of %d channels, runs %d, in place %d", rf_isa_name(isa), divide, pixels,
                   channels, runs, in_place);
    const size_t n = pixels * channels, first = check_random();
    guarded from = guarded_new(n), plane = guarded_new(n), to = guarded_new(n);
    uint8_t *alphas = channels == 1 ? plane.bytes : from.bytes;
    for (size_t x = 0; x < pixels; x++) {
        const size_t fast = first + x, slow = fast >> 8;
        for (int c = 0; c < channels; c++) from.bytes[x * channels + c] = (uint8_t)((runs ? fast : slow) + 85 * c);
        alphas[x * channels + channels - 1] = (uint8_t)(runs ? slow : fast);
    }
    const uint8_t *input = in_place ? memcpy(to.bytes, from.bytes, n) : from.bytes;
    const rf_kernels *kernels = rf_kernels_for(isa);
    rf_alpha_kernel *kernel = divide ? kernels->unpremultiply : kernels->premultiply;
    kernel(to.bytes, input, channels == 1 ? alphas : input, n, channels);
    check_ran(isa, kernels->isa | (divide ? RF_RAN_UNPREMULTIPLY : RF_RAN_PREMULTIPLY));
    for (size_t i = 0; i < n; i++) {
        const size_t alpha_at = i | (size_t)(channels - 1);
        const int value = from.bytes[i], alpha = alphas[alpha_at];
        const int expected = channels > 1 && i == alpha_at ? alpha : expected_value(value, alpha, divide);
        CHECK(to.bytes[i] == expected, "byte %zu: %d with alpha %d gives %d and not %d", i, value, alpha, to.bytes[i],
              expected);
    }
    guarded_free(from);
    guarded_free(plane);
    guarded_free(to);
}

int main(void) {
    check_begin("alpha");
    for (rf_isa isa = 0; isa < RF_ISA_COUNT; isa++) {
        for (int channels = 1; check_wants(isa) && channels <= 4; channels *= 2) {
            for (int divide = 0; divide < 2; divide++) {
                for (int way = 0; way < 4; way++) check_row(isa, divide, channels, PAIRS, way & 1, way & 2);
                for (size_t pixels = 1; pixels <= LONGEST_TAIL; pixels++)
                    check_row(isa, divide, channels, pixels, false, check_one_in(2));
            }
        }
    }
    return check_end(RF_RAN_PREMULTIPLY | RF_RAN_UNPREMULTIPLY);
}
