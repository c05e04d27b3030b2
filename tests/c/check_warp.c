/* Every set, on any layout and in bands, against the scalar set on whole dense images. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../../src/common.h"
#include "images.h"
#include "warp.h"

enum { CASES = 6000, MOST_CHANNELS = 9, MOST_ITEM = 16 };

typedef struct {
    rf_warp_request request; /* but for its views, band and set */
    int height, width, new_height, new_width, channels, item;
    uint8_t fill[MOST_CHANNELS * MOST_ITEM];
    float backdrop[MOST_CHANNELS];
} warp_case;

static double draw_about(double most) {
    return (2 * check_fraction() - 1) * most;
}

static void draw_turn(warp_case *w) {
    double *m = w->request.matrix;
    const double angle = draw_about(3.2);
    const double scale = exp(draw_about(check_one_in(4) ? 2.5 : 0.3));
    m[0] = m[4] = scale * cos(angle);
    m[1] = scale * sin(angle);
    m[3] = -m[1];
    const bool centred = w->request.rule == RF_WARP_GRID && !(w->request.flags & RF_WARP_PERSPECTIVE);
    for (int axis = 0; axis < 2; axis++) {
        double *row = m + 3 * axis;
        row[2] = draw_about(4);
        if (!centred) row[2] += ((axis ? w->height : w->width) - row[0] * w->new_width - row[1] * w->new_height) / 2;
    }
    const double tilt = check_one_in(4) ? 4 : 0.3; /* past 1, the horizon may cross the picture */
    m[6] = draw_about(tilt) / w->new_width;
    m[7] = draw_about(tilt) / w->new_height;
}

static void draw_matrix(warp_case *w) {
    static const double wild[] = {
        0,    -0.0,  1e-320, 32767.9, -32768,   65536,     2147483647.5, -2147483648.5, 4294967296.0,
        1e19, -1e39, 1e308,  -1e308,  INFINITY, -INFINITY, NAN};
    static const double units[] = {1, 2, 4, 10, 10, 3, 32, 64};
    double *m = w->request.matrix;
    draw_turn(w);
    if (check_one_in(3)) { /* round numbers, which put values and coordinates on whole numbers or next to them */
        const double unit = units[check_between(0, CHECK_COUNT(units) - 1)];
        for (int i = 0; i < 6; i++) m[i] = round(m[i] * unit) / unit;
        if (check_one_in(2)) m[6] = 0, m[7] = -1 / (check_between(0, w->new_height) + 0.5);
    }
    if (check_one_in(6)) m[0] = 1, m[1] = 0, m[2] = check_between(-3, 3);
    if (check_one_in(6)) m[3] = 0, m[4] = 1, m[5] = check_between(-3, 3);
    if (check_one_in(8)) m[1] = m[3] = 0;
    while (check_one_in(12)) {
        const int at = check_between(0, 7);
        m[at] = wild[check_between(0, CHECK_COUNT(wild) - 1)];
    }
}

static int draw_length(int most) {
    return check_between(1, check_one_in(4) ? 8 : most);
}

static void draw_case(warp_case *w) {
    static const int channels[] = {1, 1, 2, 2, 3, 3, 3, 3, 3, 4, 4, 4, 5, 7, MOST_CHANNELS};
    static const int items[] = {1, 1, 1, 1, 2, 4, 8, MOST_ITEM};
    rf_warp_request *request = &w->request;
    request->rule = check_one_in(8) ? RF_WARP_STEPS : check_one_in(4) ? RF_WARP_GRID : RF_WARP_CENTRES;
    request->taps = request->rule == RF_WARP_STEPS || check_one_in(5)  ? 1
                    : request->rule == RF_WARP_GRID || check_one_in(2) ? 2
                                                                       : 4;
    w->channels = channels[check_between(0, CHECK_COUNT(channels) - 1)];
    w->item = request->taps > 1 ? 1 : items[check_between(0, CHECK_COUNT(items) - 1)];
    if (check_one_in(3)) request->flags |= RF_WARP_FUSED;
    if (request->rule != RF_WARP_STEPS && check_one_in(3)) request->flags |= RF_WARP_PERSPECTIVE;
    if (request->rule == RF_WARP_CENTRES && (w->channels == 2 || w->channels == 4) && check_one_in(2))
        request->flags |= RF_WARP_ALPHA;
    if (request->rule == RF_WARP_GRID && !check_one_in(3))
        request->flags |= check_one_in(2) ? RF_WARP_FADE : RF_WARP_CROSS_FADE;
    w->height = draw_length(60);
    w->width = draw_length(150);
    w->new_height = draw_length(40);
    w->new_width = draw_length(150);
    if (check_one_in(30)) w->height = draw_length(150), w->new_height = draw_length(150); /* several tiles down */
    draw_matrix(w);
    check_fill(w->fill, sizeof w->fill);
    for (int c = 0; c < w->channels; c++) w->backdrop[c] = (float)(check_between(0, 1020) / 4.0);
    request->fill = w->fill;
    request->backdrop = w->backdrop;
}

/* Flat areas with a few values that stray by one: many results lie a hair from a whole number. */
static void paint_nearly_flat(const image *source) {
    const int level = check_one_in(2) ? 254 : check_between(0, 254), rarity = check_between(2, 40);
    for (int y = 0; y < source->view.height; y++)
        for (int x = 0; x < source->view.width; x++)
            for (int c = 0; c < source->view.channels; c++)
                *image_at(source, y, x, c) = (uint8_t)(level + check_one_in(rarity));
}

static int64_t run(const warp_case *w, rf_isa isa, const image *source, const image *target, int top) {
    rf_warp_request request = w->request;
    const double *m = request.matrix;
    check_describe("%s: %s\n  to %s from row %d\n  rule %d, taps %d, flags %d, matrix %a %a %a %a %a %a %a %a",
                   rf_isa_name(isa), image_describe(source), image_describe(target), top, (int)request.rule,
                   (int)request.taps, (int)request.flags, m[0], m[1], m[2], m[3], m[4], m[5], m[6], m[7]);
    request.source = source->view;
    request.top = top;
    request.rows = (int)target->view.height;
    /* Only the band has memory. */
    request.target = rf_view_at(&target->view, 0, (rf_rect){-top, 0, w->new_height, w->new_width});
    const uintptr_t from = image_take_address(&request.source), to = image_take_address(&request.target);
    return CHECK_CALL(rf_warp, &request, from, to, isa);
}

static image expected_band(const warp_case *w, const image *source, int top, int rows) {
    image dense = image_new(w->height, w->width, w->channels, w->item, IMAGE_DENSE);
    image whole = image_new(w->new_height, w->new_width, w->channels, w->item, IMAGE_DENSE);
    image band = image_new(rows, w->new_width, w->channels, w->item, IMAGE_DENSE);
    image_copy(&dense, source);
    run(w, RF_SCALAR, &dense, &whole, 0);
    memcpy(band.memory.bytes, image_at(&whole, top, 0, 0), band.memory.size);
    image_free(dense);
    image_free(whole);
    return band;
}

static void check_set(const warp_case *w, rf_isa isa, const image *source, const image *expected, int top) {
    image target =
        image_new((int)expected->view.height, w->new_width, w->channels, w->item, IMAGE_ANY_LAYOUT | IMAGE_MAY_PAD);
    uint8_t *before = memcpy(malloc(target.memory.size), target.memory.bytes, target.memory.size);
    check_ran(isa, run(w, isa, source, &target, top));
    image_expect(&target, expected, before);
    free(before);
    image_free(target);
}

int main(void) {
    check_begin("warp");
    for (int number = 0; check_next_case(&number, CASES); number++) {
        warp_case w = {0};
        draw_case(&w);
        image source =
            image_new(w.height, w.width, w.channels, w.item, IMAGE_ANY_LAYOUT | IMAGE_MAY_PAD | IMAGE_MAY_REPEAT);
        if (w.item == 1 && check_one_in(4))
            paint_nearly_flat(&source);
        else
            image_paint(&source);
        const int rows = check_one_in(3) ? check_between(1, w.new_height) : w.new_height;
        const int top = check_between(0, w.new_height - rows);
        image expected = expected_band(&w, &source, top, rows);
        const uint64_t target_seed = check_random();
        for (rf_isa isa = 0; isa < RF_ISA_COUNT; isa++) {
            check_seed(target_seed);
            if (check_wants(isa)) check_set(&w, isa, &source, &expected, top);
        }
        image_free(source);
        image_free(expected);
    }
    return check_end(0);
}
