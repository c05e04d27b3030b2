#include "decoder.h"

enum {
    RUN_BLOCKS = 192,     /* transformed at once, while they are in the first cache */
    WIDEST_UNSMOOTHED = 4 /* libjpeg-turbo repeats the halved chroma of such narrow pictures, on both axes */
};

/* The MCU that holds a neighbour of pixel `at`, which chroma is smoothed with if it is `halved`. */
static int mcu_before(int at, bool halved, int mcu_length) {
    return RF_MAX(at - halved, 0) / mcu_length;
}

static int mcu_after(int at, bool halved, int mcu_length, int length) {
    return RF_MIN(at + halved, length - 1) / mcu_length;
}

rf_decoder rf_decoder_for(const rf_jpeg *jpeg, rf_rect region, rf_isa isa, rf_arena *arena) {
    const rf_jpeg_component *luma = jpeg->components, *chroma = luma + jpeg->channels - 1;
    rf_decoder d = {.jpeg = jpeg,
                    .kernels = rf_jpeg_kernels_for(isa),
                    .layout = rf_layout_of(jpeg),
                    .region = region,
                    .halved_down = chroma->down < luma->down,
                    .halved_across = chroma->across < luma->across,
                    .held_row = -1,
                    .scan = rf_scan_take(arena)};
    d.first_column = mcu_before(region.left, d.halved_across, d.layout.width);
    d.columns =
        mcu_after(region.left + region.width - 1, d.halved_across, d.layout.width, jpeg->width) + 1 - d.first_column;
    for (int c = 0; c < 3; c++) {
        const rf_jpeg_component *component = c ? chroma : luma;
        rf_plane *plane = d.planes + c;
        /* An odd number of lines, so that the rows of a block fall into different sets of the cache. */
        plane->pitch = RF_ROUND_UP(8 * component->across * d.columns + 2 * RF_PLANE_SLACK, RF_LINE) | RF_LINE;
        plane->quantisers = rf_take(arena, sizeof *plane->quantisers);
        plane->samples = rf_take(arena, (size_t)((1 + 8 * component->down) * plane->pitch));
        if (plane->samples) plane->samples += plane->pitch + RF_PLANE_SLACK;
    }
    return d;
}

bool rf_decoder_writes(const rf_view *target) {
    if (target->pixel_stride == 1) return true;
    return target->channels == 3 && target->channel_stride == 1 && target->pixel_stride == 3 + target->padded;
}

static void read_quantisers(rf_quantisers *quantisers, const uint8_t *table) {
    const bool wide = table[0] >> 4;
    for (int k = 0; k < RF_COEFFICIENTS; k++) {
        const int value = wide ? table[1 + 2 * k] << 8 | table[2 + 2 * k] : table[1 + k];
        int16_t *factor = &quantisers->factors[k / 8][k % 8], *guard = &quantisers->guards[k / 8][k % 8];
        factor[0] = factor[8] = (int16_t)value;
        guard[0] = guard[8] = (int16_t)RF_MIN(RF_GUARD_FACTOR * value, INT16_MAX);
    }
}

static rf_colouring plan_colouring(const rf_decoder *d, const rf_view *target) {
    rf_colouring plan = {
        .order = target->pixel_stride == 1 ? RF_PLANES
                 : target->padded          ? RF_RGBX
                                           : RF_RGB,
        .plane_stride = target->channel_stride,
        .left = d->region.left - d->first_column * d->layout.width,
        .width = d->region.width,
        .blends = d->halved_down || d->halved_across,
        .smooth = d->halved_across && d->jpeg->width > WIDEST_UNSMOOTHED,
        .shift = d->halved_across,
    };
    for (int first = 0; first < 2; first++) {
        for (int i = 0, x = first; i < 16; i++, x++) {
            const int own = (x >> plan.shift) - (first >> plan.shift) + plan.smooth;
            plan.picks[first][2 * i] = (uint8_t)own;
            plan.picks[first][2 * i + 1] = (uint8_t)(own + plan.smooth * (x & 1 ? 1 : -1));
        }
    }
    return plan;
}

void rf_decoder_begin(rf_decoder *d, const rf_view *target) {
    const rf_jpeg *jpeg = d->jpeg;
    const int last_row =
        mcu_after(d->region.top + d->region.height - 1, d->halved_down, d->layout.height, jpeg->height);
    rf_scan_begin(d->scan, jpeg, d->kernels, last_row * d->layout.columns + d->first_column + d->columns);
    for (int c = 0; c < jpeg->channels; c++) read_quantisers(d->planes[c].quantisers, jpeg->components[c].quantisers);
    for (int c = jpeg->channels; c < 3; c++) memset(d->planes[c].samples, 128, 8 * (size_t)d->columns);
    d->colouring = plan_colouring(d, target);
}

static bool transform_mcus(rf_decoder *d, const int16_t *blocks, int column, int count) {
    const ptrdiff_t mcu = d->layout.blocks * RF_COEFFICIENTS;
    for (int c = 0; c < d->jpeg->channels; c++) {
        const rf_plane *plane = d->planes + c;
        const int across = d->jpeg->components[c].across;
        for (int row = 0; row < d->jpeg->components[c].down; row++, blocks += across * RF_COEFFICIENTS) {
            const rf_blocks run = across == 2 ? (rf_blocks){blocks, RF_COEFFICIENTS, mcu, 2 * count}
                                              : (rf_blocks){blocks, mcu, 2 * mcu, count};
            uint8_t *to = plane->samples + 8 * (row * plane->pitch + column * across);
            if (!d->kernels->transform(to, plane->pitch, &run, plane->quantisers)) return false;
        }
    }
    return true;
}

/* Chroma is smoothed with itself at the picture's edges, and not with the padding of its blocks. */
static void repeat_edges(const rf_decoder *d, const rf_plane *plane, int rows) {
    const int last = (d->jpeg->width - 1 - d->first_column * d->layout.width) / 2;
    for (uint8_t *row = plane->samples; rows--; row += plane->pitch) {
        if (!d->first_column) row[-1] = row[0];
        if (last < 8 * d->columns) row[last + 1] = row[last];
    }
}

static bool hold_mcu_row(rf_decoder *d, int row) {
    for (int c = 0; d->halved_down && d->held_row == row - 1 && c < 3; c++) {
        const rf_plane *plane = d->planes + c;
        uint8_t *first = plane->samples - RF_PLANE_SLACK;
        memcpy(first - plane->pitch, first + (8 * d->jpeg->components[c].down - 1) * plane->pitch,
               (size_t)plane->pitch);
    }
    const int first = row * d->layout.columns + d->first_column, end = first + d->columns;
    while (d->next_mcu < end) {
        const bool skips = d->next_mcu < first;
        int count = skips ? first - d->next_mcu : RF_MIN(end - d->next_mcu, RUN_BLOCKS / d->layout.blocks);
        const int16_t *blocks = rf_scan_read(d->scan, &count);
        if (!blocks || (!skips && !transform_mcus(d, blocks, d->next_mcu - first, count))) return false;
        d->next_mcu += count;
    }
    for (int c = 1; d->colouring.smooth && c < 3; c++) repeat_edges(d, d->planes + c, 8 * d->jpeg->components[c].down);
    d->held_row = row;
    d->ran |= RF_RAN_IDCT | rf_scan_ran(d->scan);
    return true;
}

static rf_sample_rows sample_rows(const rf_decoder *d, int y) {
    const int top = d->held_row * d->layout.height;
    rf_sample_rows rows = {.luma = d->planes[0].samples + (y - top) * d->planes[0].pitch};
    int near = d->jpeg->channels == 1 ? 0 : (y - top) >> d->halved_down, far = near;
    if (d->halved_down && (d->colouring.smooth || !d->halved_across)) {
        far = (RF_CLAMP(y & 1 ? y + 1 : y - 1, 0, d->jpeg->height - 1) - top) >> 1;
        rows.rounding[0] = d->halved_across || y & 1 ? 8 : 4;
        rows.rounding[1] = d->halved_across ? 7 : rows.rounding[0];
    } else {
        rows.rounding[0] = 4;
        rows.rounding[1] = 8;
    }
    for (int c = 0; c < 2; c++) {
        rows.near[c] = d->planes[1 + c].samples + near * d->planes[1 + c].pitch;
        rows.far[c] = d->planes[1 + c].samples + far * d->planes[1 + c].pitch;
    }
    return rows;
}

bool rf_decode_rows(rf_decoder *d, int top, const rf_view *target) {
    const int height = d->layout.height;
    for (int y = top; y < top + target->height; y++) {
        while (RF_MIN(y + d->halved_down, d->jpeg->height - 1) >= (d->held_row + 1) * height)
            if (!hold_mcu_row(d, RF_MAX(d->held_row + 1, mcu_before(y, d->halved_down, height)))) return false;
        const rf_sample_rows rows = sample_rows(d, y);
        if (target->channels == 1)
            memcpy(rf_row(target, y - top), rows.luma + d->colouring.left, (size_t)d->colouring.width);
        else
            d->kernels->colour(rf_row(target, y - top), &rows, &d->colouring);
    }
    if (target->channels > 1) d->ran |= RF_RAN_YCBCR;
    return true;
}
