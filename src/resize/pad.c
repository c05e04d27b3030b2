/* Padding. The first row of a border is spelled out, and the others are copies of it where its values lie together. */
#include "pad.h"

#include "convert.h"

enum { SPELLED_PIXELS = 8 };

static void spell_out(const rf_resize_request *request, uint8_t *row, int64_t channel, int64_t channels,
                      int64_t pixels) {
    const rf_view *target = &request->target;
    for (int64_t c = 0; c < channels; c++) {
        const uint8_t *given = request->fill + (channel + c) * request->source.item;
        const rf_convert *convert = request->convert;
        const uint32_t converted = convert ? rf_converted(convert, (int)(channel + c), given, &request->source) : 0;
        const void *value = convert ? (const void *)&converted : given;
        for (int64_t x = 0; x < pixels; x++)
            memcpy(row + x * target->pixel_stride + c * target->channel_stride, value, (size_t)target->item);
    }
}

static void fill_border(const rf_resize_request *request, uintptr_t address, rf_rect border) {
    if (!border.height || !border.width) return;
    const rf_view view = rf_view_at(&request->target, address, border);
    const int64_t together = view.channel_stride == view.item ? view.channels : 1;
    const bool dense = view.pixel_stride == (together + view.padded) * view.item;
    const int64_t spelled = dense ? RF_MIN(view.width, SPELLED_PIXELS) : view.width;
    const size_t bytes = (size_t)(view.width * view.pixel_stride);
    for (int64_t c = 0; c < view.channels; c += together) {
        uint8_t *first = rf_row(&view, 0) + c * view.channel_stride;
        spell_out(request, first, c, together, spelled);
        for (size_t done = (size_t)(spelled * view.pixel_stride); dense && done < bytes; done *= 2)
            memcpy(first + done, first, RF_MIN(done, bytes - done));
        for (int64_t y = 1; y < view.height; y++) {
            uint8_t *row = rf_row(&view, y) + c * view.channel_stride;
            if (dense)
                memcpy(row, first, bytes);
            else
                spell_out(request, row, c, together, view.width);
        }
    }
}

void rf_pad(const rf_resize_request *request, uintptr_t target) {
    const rf_rect all = rf_all_of(&request->target), place = request->place;
    const int bottom = place.top + place.height, right = place.left + place.width;
    fill_border(request, target, (rf_rect){0, 0, place.top, all.width});
    fill_border(request, target, (rf_rect){place.top, 0, place.height, place.left});
    fill_border(request, target, (rf_rect){place.top, right, place.height, all.width - right});
    fill_border(request, target, (rf_rect){bottom, 0, all.height - bottom, all.width});
}
