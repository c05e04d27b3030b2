/* Runs a request on a file. Bands of the result go through rf_resize, each from a buffer of the rows under it. */
#include "../resize/axis.h"
#include "../resize/pad.h"
#include "decoder.h"

enum {
    BUFFER_BYTES = 1 << 20,
    /* Two bands both filter the rows that they share, so the buffer grows with the windows. */
    WORTHWHILE_WINDOWS = 8,
    WORTHWHILE_BYTES = 2560 << 10,
    LEAST_WINDOWS = 2,
    USUAL_RESIZE_BYTES = 128 << 10 /* of scratch, which saves the caller a second attempt */
};

typedef struct {
    const rf_resize_request *request;
    const rf_axis *down;
    uintptr_t target;
    rf_isa isa;
    rf_rect region;         /* of the picture */
    rf_view buffer;         /* as wide as the region */
    int first_row, end_row; /* of the crop, that the buffer holds from its top */
    rf_workspace workspace;
} bands;

static rf_rect region_under(const rf_resize_request *request) {
    const rf_axis *down = request->down ? request->down : &rf_identity;
    const rf_axis *across = request->across ? request->across : &rf_identity;
    const int top = rf_start(down, request->top), left = rf_start(across, request->left);
    return (rf_rect){request->crop.top + top, request->crop.left + left,
                     rf_end(down, request->top + request->place.height - 1) - top,
                     rf_end(across, request->left + request->place.width - 1) - left};
}

/* Planes, as the resize takes them fastest, and nothing need be interleaved. */
static rf_view take_buffer(const bands *b, const rf_jpeg *jpeg, rf_arena *arena) {
    rf_view view = {.width = b->region.width, .channels = jpeg->channels, .item = 1, .pixel_stride = 1};
    view.channel_stride = RF_ROUND_UP(view.width, RF_LINE);
    view.row_stride = view.channels * view.channel_stride;
    const int64_t taps = b->down->taps;
    const int64_t bytes = RF_CLAMP(WORTHWHILE_WINDOWS * taps * view.row_stride, BUFFER_BYTES, WORTHWHILE_BYTES);
    view.height = RF_MIN(RF_MAX(bytes / view.row_stride, LEAST_WINDOWS * taps), b->region.height);
    view.origin = (intptr_t)rf_take(arena, (size_t)(view.height * view.row_stride));
    return view;
}

/* Makes `count` rows of the part, from its row `first`. */
static rf_status resize_band(bands *b, int first, int count) {
    rf_resize_request band = *b->request;
    band.source = b->buffer;
    band.source.channels = b->request->source.channels;
    if (b->buffer.channels == 1) band.source.channel_stride = 0;
    /* The crop keeps its size and origin; only the part of it that lies in the buffer is read. */
    band.source.origin -= b->first_row * b->buffer.row_stride + b->region.left - band.crop.left;
    band.crop.top = band.crop.left = 0;
    band.top += first;
    band.place.top += band.flags & RF_VFLIP ? band.place.height - first - count : first;
    band.place.height = count;
    band.fill = NULL;
    return rf_resize(&band, 0, b->target, b->isa, &b->workspace);
}

static void slide_buffer(bands *b, int first_row) {
    const int kept = RF_MAX(b->end_row - first_row, 0);
    if (kept)
        memmove(rf_row(&b->buffer, 0), rf_row(&b->buffer, first_row - b->first_row),
                (size_t)(kept * b->buffer.row_stride));
    b->first_row = first_row;
    b->end_row = first_row + kept;
}

/* Decodes the rows under as many outputs from `first` as fit the buffer. Returns how many, or 0 in doubt. */
static int fill_buffer(bands *b, rf_decoder *decoder, int first) {
    const int end = b->request->top + b->request->place.height;
    slide_buffer(b, rf_start(b->down, first));
    int y = first;
    for (; y < end && rf_end(b->down, y) - b->first_row <= b->buffer.height; y++) {
        const int top = RF_MAX(rf_start(b->down, y), b->end_row);
        b->end_row = rf_end(b->down, y);
        const rf_view rows =
            rf_view_at(&b->buffer, 0, (rf_rect){top - b->first_row, 0, b->end_row - top, b->region.width});
        if (!rf_decode_rows(decoder, b->request->crop.top + top, &rows)) return 0;
    }
    return y - first;
}

static rf_status run_bands(bands *b, rf_decoder *decoder, rf_arena *arena, rf_workspace *workspace) {
    b->buffer = take_buffer(b, decoder->jpeg, arena);
    uint8_t *rest = rf_take(arena, 0);
    if (!rest) {
        arena->used += USUAL_RESIZE_BYTES;
        return rf_ask_for_scratch(workspace, arena);
    }
    b->workspace = (rf_workspace){rest, arena->size - arena->used};
    b->first_row = b->end_row = rf_start(b->down, b->request->top);

    /* A row made of whatever the buffer holds shows how much scratch the bands need. */
    rf_status status = resize_band(b, 0, 1);
    if (status == RF_DONE) rf_decoder_begin(decoder, &b->buffer);
    for (int made = 0, count; status == RF_DONE && made < b->request->place.height; made += count) {
        count = fill_buffer(b, decoder, b->request->top + made);
        status = count ? resize_band(b, made, count) : RF_DOUBTFUL;
        decoder->ran |= b->workspace.ran;
    }
    if (status != RF_NEEDS_SCRATCH) return status;
    arena->used += b->workspace.needed;
    return rf_ask_for_scratch(workspace, arena);
}

rf_status rf_resize_jpeg(const rf_resize_request *request, uintptr_t jpeg, uintptr_t target, rf_isa isa,
                         rf_workspace *workspace) {
    int ran = (int)isa;
    if (request->place.height && request->place.width) {
        const rf_rect region = region_under(request);
        rf_arena arena = rf_arena_of(workspace);
        rf_decoder decoder = rf_decoder_for((const rf_jpeg *)jpeg, region, isa, &arena);
        const bool only_decodes =
            !request->down && !request->across && !request->convert && !(request->flags & (RF_HFLIP | RF_VFLIP));
        if (only_decodes && rf_decoder_writes(&request->target)) {
            if (rf_arena_full(&arena)) return rf_ask_for_scratch(workspace, &arena);
            const rf_view place = rf_view_at(&request->target, target, request->place);
            rf_decoder_begin(&decoder, &place);
            if (!rf_decode_rows(&decoder, region.top, &place)) return RF_DOUBTFUL;
        } else {
            bands b = {request, request->down ? request->down : &rf_identity, target, isa, region};
            const rf_status status = run_bands(&b, &decoder, &arena, workspace);
            if (status != RF_DONE) return status;
        }
        ran |= decoder.ran;
    }
    if (request->fill) rf_pad(request, target);
    workspace->ran = ran;
    return RF_DONE;
}
