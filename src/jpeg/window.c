#include "window.h"

void rf_window_begin(rf_scan_window *window, const rf_jpeg *jpeg, rf_stream *stream) {
    window->bytes = stream->bytes;
    window->next = jpeg->scan;
    window->end = jpeg->scan_end;
    window->filled = 0;
    window->wall_count = 0;
}

static void drop(rf_scan_window *window, size_t done) {
    window->filled -= done;
    memmove(window->bytes, window->bytes + done, window->filled);
    int kept = 0;
    for (int i = 0; i < window->wall_count; i++)
        if (window->walls[i] >= done) window->walls[kept++] = (uint32_t)(window->walls[i] - done);
    window->wall_count = kept;
}

size_t rf_window_slide(rf_scan_window *window, const rf_jpeg_kernels *kernels, size_t done, size_t wanted) {
    drop(window, done);
    uint8_t *to = window->bytes + window->filled;
    const uint8_t *enough = window->bytes + RF_MIN(wanted, RF_WINDOW_BYTES) + RF_BURST_BYTES;
    while (to < enough && window->next < window->end && window->wall_count < RF_MOST_WALLS) {
        to = kernels->unstuff(to, enough, &window->next, window->end);
        if (to >= enough) break;
        while (*window->next++ == 0xff) continue;
        window->walls[window->wall_count++] = (uint32_t)(to - window->bytes);
        memset(to, 0xff, RF_WALL_BYTES);
        to += RF_WALL_BYTES;
    }
    window->filled = (size_t)(to - window->bytes);
    if (window->next < window->end) return 8 * (window->filled - RF_BURST_BYTES);
    memset(to, 0xff, RF_BURST_BYTES);
    return 8 * window->filled;
}

size_t rf_wall_at(const rf_scan_window *window, size_t bit) {
    const size_t byte = RF_DIVIDE_UP(bit, 8);
    int low = 0, high = window->wall_count;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (window->walls[middle] + RF_WALL_BYTES <= bit / 8)
            low = middle + 1;
        else
            high = middle;
    }
    return low < window->wall_count && window->walls[low] <= byte ? 8 * (size_t)window->walls[low] : SIZE_MAX;
}
