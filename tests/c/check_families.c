/* Deep samples, linear light and OpenCV's filters: every set, on any layout and with any framing, against a whole plain
 * result of the scalar set. Digests then show that the weights and the tables are those of x86-64 on every CPU. */
#include <math.h>
#include <stdlib.h>

#include "../../src/common.h"
#include "conversions.h"
#include "images.h"

enum { CASES = 1500, DIGESTED_CASES = 24, DOWN = 0, ACROSS = 1 };
/* The kinds of case. Each of OpenCV's rules is one, from FIRST_OPENCV on. */
enum { LIGHT, FIRST_OPENCV = RF_SAMPLE_FLOAT32 + 1, KINDS = FIRST_OPENCV + RF_CV_LANCZOS4 - RF_CV_LINEAR + 1 };

static const uint64_t X86_DIGESTS[KINDS] = {
    0xf50ed6758c47dd52u, 0x84d12d337f7f593bu, 0x349b51314991637bu, 0x98acf8c8bbafbc71u,
    0x237f094cd0280d62u, 0x8650e956bb0c9f9au, 0x677912b99905c9a3u, 0x673c19057572e6ceu,
    0xae1e944a0855715cu, 0x796dad7ab4908c96u, 0x91aede1d977a838eu,
};

typedef struct {
    int kind, channels, item, flags;
    rf_rule rule;
    bool swapped;
    int source[2], size[2];
    rf_axis *axes[2];
    rf_convert *convert;
    int result_item;
} family_case;

static bool is_deep(const family_case *f) {
    return f->kind != LIGHT && f->kind < FIRST_OPENCV;
}

/* The rare shapes go by the case's number, so that a short run has them too. */
static void draw_lengths(family_case *f, int number, int axis) {
    static const int usual[][4] = {{40, 40, 120, 90}, {20, 20, 900, 40}, {200, 12, 50, 50}, {9, 50, 30, 200}};
    const int *most = usual[number / KINDS % CHECK_COUNT(usual)] + 2 * axis;
    f->source[axis] = check_between(1, most[0]);
    f->size[axis] = check_between(1, most[1]);
    if (number % 100 == 7) { /* so wide that it is cut into tiles */
        f->source[axis] = axis ? check_between(9000, 20000) : check_between(2, 4);
        f->size[axis] = axis ? check_between(3000, 9000) : check_between(1, 3);
    } else if (number % 100 == 17) { /* windows so tall that tiles are narrow, or that slots come in chunks */
        f->source[axis] = axis ? check_between(150, 300) : check_between(500, 700);
        f->size[axis] = axis ? check_between(100, 200) : check_between(1, 2);
    } else if (number % 100 == 27) { /* windows so long that channels go apart, or rows go alone */
        const bool is_long = axis == (number % 200 == 27);
        f->source[axis] = is_long ? check_between(51000, 70000) : check_between(1, 2);
        f->size[axis] = check_between(1, 2);
    }
}

static rf_axis *draw_opencv_axis(family_case *f, int axis) {
    int *source = f->source + axis, *size = f->size + axis;
    if (f->rule == RF_CV_AREA) *size = RF_MIN(*size, *source);
    double factor = (*size + (check_one_in(4) ? 0.98 * check_fraction() - 0.49 : 0)) / *source;
    if (f->rule == RF_CV_AREA) factor = RF_MIN(factor, 1);
    if (f->rule == RF_CV_CELLS || f->rule == RF_CV_HALVES) {
        const int cell = f->rule == RF_CV_HALVES ? 2 : RF_MAX(*source / *size, 1);
        *size = check_one_in(2) ? RF_DIVIDE_UP(*source, cell) : RF_MAX(*source / cell, 1);
        factor = 1.0 / cell;
    }
    return rf_axis_new(f->rule, RF_BY_FACTOR, *source, *size, 0, factor);
}

static rf_axis *draw_axis(family_case *f, int axis, bool may_skip) {
    if (f->kind >= FIRST_OPENCV) return draw_opencv_axis(f, axis);
    if (may_skip && check_one_in(6)) return f->size[axis] = f->source[axis], NULL;
    const double start = f->rule < RF_TWO_POINT && check_one_in(6) ? check_fraction() * f->source[axis] / 2 : 0;
    const int options = f->kind == LIGHT ? RF_LINEAR_LIGHT : RF_DEEP_SAMPLES;
    return rf_axis_new(f->rule, options, f->source[axis], f->size[axis], start, f->source[axis] - 1.5 * start);
}

static family_case draw_case(int number) {
    static const int channels[] = {1, 1, 2, 3, 3, 3, 4, 4, 5, 7};
    family_case f = {.kind = number % KINDS, .channels = channels[check_between(0, CHECK_COUNT(channels) - 1)]};
    f.item = f.result_item = !is_deep(&f) ? 1 : f.kind == RF_SAMPLE_UINT16 ? 2 : 4;
    f.rule = (rf_rule)(f.kind >= FIRST_OPENCV ? RF_CV_LINEAR + f.kind - FIRST_OPENCV
                                              : check_between(RF_BOX, is_deep(&f) ? RF_MKS2021 : RF_FOUR_POINT));
    f.swapped = is_deep(&f) && check_one_in(5);
    if (is_deep(&f) && check_one_in(2)) f.flags |= RF_VERTICAL_FIRST;
    if (!is_deep(&f) && (f.channels == 2 || f.channels == 4) && check_one_in(2)) f.flags |= RF_ALPHA;
    for (int axis = DOWN; axis <= ACROSS; axis++) {
        draw_lengths(&f, number, axis);
        f.axes[axis] = draw_axis(&f, axis, number % 10 != 7 && (is_deep(&f) || axis == DOWN || f.axes[DOWN]));
    }
    if (check_one_in(4)) {
        conversion floats;
        conversion_draw(&floats, f.channels);
        f.convert = rf_convert_new(floats.type, f.channels, is_deep(&f) ? NULL : floats.table, floats.formula);
        f.result_item = floats.item;
    }
    return f;
}

static void drop_case(family_case *f) {
    rf_axis_free(f->axes[DOWN]);
    rf_axis_free(f->axes[ACROSS]);
    rf_convert_free(f->convert);
}

/* Floats of any size but the largest. Their only NaN is one, so that no result depends on which of two is kept. */
static image draw_source(const family_case *f, int height, int width, int options) {
    image source = image_new(height, width, f->channels, f->item, options);
    source.view.sample = (uint8_t)(is_deep(f) ? f->kind : RF_SAMPLE_BYTES);
    source.view.swapped = f->swapped;
    if (!is_deep(f)) image_paint(&source);
    const bool has_holes = options && check_one_in(3);
    const int exponent = check_between(-30, 20);
    for (int i = 0; f->kind == RF_SAMPLE_FLOAT32 && i < height * width * f->channels; i++) {
        const float value = has_holes && check_one_in(200) ? NAN : (float)ldexp(check_fraction() - 0.4, exponent);
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        bits = f->swapped ? __builtin_bswap32(bits) : bits;
        memcpy(image_at(&source, i / f->channels / width, i / f->channels % width, i % f->channels), &bits,
               sizeof bits);
    }
    return source;
}

/* With `resizes` false, it only converts. */
static image plain_result(const family_case *f, const image *source, bool resizes, rf_isa isa) {
    const int height = resizes ? f->size[DOWN] : 1, width = resizes ? f->size[ACROSS] : 1;
    image result = image_new(height, width, f->channels, f->result_item, IMAGE_DENSE);
    const rf_resize_request request = {source->view,
                                       result.view,
                                       rf_all_of(&source->view),
                                       rf_all_of(&result.view),
                                       resizes ? f->axes[DOWN] : NULL,
                                       resizes ? f->axes[ACROSS] : NULL,
                                       .flags = resizes ? f->flags : RF_PICKS,
                                       .convert = f->convert};
    CHECK_CALL(rf_resize, &request, 0, 0, isa);
    return result;
}

static image part_of(const image *whole, rf_rect rect, int flags) {
    image part = {rf_view_at(&whole->view, 0, rect)};
    if (whole->rows) part.rows = whole->rows + rect.top;
    rf_view *v = &part.view;
    if (flags & RF_VFLIP) v->origin += (v->height - 1) * v->row_stride, v->row_stride *= -1;
    if (flags & RF_HFLIP) v->origin += (v->width - 1) * v->pixel_stride, v->pixel_stride *= -1;
    return part;
}

static int margin(void) {
    return check_one_in(6) ? check_between(1, 12) : 0;
}

static void check_framed(const family_case *f) {
    rf_resize_request request = {.down = f->axes[DOWN], .across = f->axes[ACROSS], .convert = f->convert};
    rf_rect *crop = &request.crop, *place = &request.place;
    int *const drawn[] = {&crop->top, &crop->left, &place->top, &place->left};
    for (int i = 0; i < CHECK_COUNT(drawn); i++) *drawn[i] = f->source[DOWN] * f->source[ACROSS] < 20000 ? margin() : 0;
    crop->height = f->source[DOWN], crop->width = f->source[ACROSS];
    request.top = check_one_in(4) ? check_between(0, f->size[DOWN] - 1) : 0;
    request.left = check_one_in(4) ? check_between(0, f->size[ACROSS] - 1) : 0;
    place->height = check_one_in(4) ? check_between(1, f->size[DOWN] - request.top) : f->size[DOWN] - request.top;
    place->width = check_one_in(4) ? check_between(1, f->size[ACROSS] - request.left) : f->size[ACROSS] - request.left;
    if (place->left && check_one_in(4)) place->width = 0;
    request.flags = f->flags | (check_one_in(4) ? RF_HFLIP : 0);
    request.flags |= check_one_in(4) ? RF_VFLIP : 0;
    const int height = place->top + place->height, width = place->left + place->width;

    const int options = IMAGE_ANY_LAYOUT | IMAGE_MAY_PAD;
    image source = draw_source(f, crop->top + crop->height, crop->left + crop->width, options | IMAGE_MAY_REPEAT);
    image fill = draw_source(f, 1, 1, IMAGE_DENSE),
          dense = image_new(crop->height, crop->width, f->channels, f->item, 0);
    const image cropped = part_of(&source, *crop, 0);
    dense.view.sample = source.view.sample, dense.view.swapped = f->swapped;
    image_copy(&dense, &cropped);
    image whole = plain_result(f, &dense, true, RF_SCALAR), border = plain_result(f, &fill, false, RF_SCALAR);
    image expected = image_new(height, width, f->channels, f->result_item, IMAGE_DENSE);
    const image from =
        part_of(&whole, (rf_rect){request.top, request.left, place->height, place->width}, request.flags);
    const image to = part_of(&expected, *place, 0);
    border.view.row_stride = border.view.pixel_stride = 0;
    image_copy(&expected, &border);
    image_copy(&to, &from);

    request.source = source.view, request.fill = fill.memory.bytes;
    const uintptr_t address = image_take_address(&request.source);
    for (rf_isa isa = 0; isa < RF_ISA_COUNT; isa++) {
        if (!check_wants(isa)) continue;
        image target = image_new(height, width, f->channels, f->result_item, options);
        check_describe("%s: kind %d, rule %d, flags %d, swapped %d, converts %d: %s\n  to %dx%d, in %s",
                       rf_isa_name(isa), f->kind, f->rule, request.flags, f->swapped, !!f->convert,
                       image_describe(&source), f->size[DOWN], f->size[ACROSS], image_describe(&target));
        uint8_t *before = memcpy(malloc(target.memory.size), target.memory.bytes, target.memory.size);
        request.target = target.view;
        check_ran(isa, CHECK_CALL(rf_resize, &request, address, 0, isa));
        image_expect(&target, &expected, before);
        free(before);
        image_free(target);
    }
    const image all[] = {source, fill, dense, whole, border, expected};
    for (int i = 0; i < CHECK_COUNT(all); i++) image_free(all[i]);
}

/* The other cases tie every set to the scalar one. */
static void check_digest(int kind) {
    uint64_t digest = 0;
    check_describe("the digest of kind %d", kind);
    for (int number = kind; number < DIGESTED_CASES * KINDS; number += KINDS) {
        if (number % 10 == 7) continue;
        check_seed((uint64_t)number);
        family_case f = draw_case(number);
        image source = draw_source(&f, f.source[DOWN], f.source[ACROSS], IMAGE_DENSE);
        image result = plain_result(&f, &source, true, RF_SCALAR);
        for (size_t i = 0; i < result.memory.size; i++) digest = digest * 0x100000001b3u + result.memory.bytes[i];
        image_free(source);
        image_free(result);
        drop_case(&f);
    }
    CHECK(digest == X86_DIGESTS[kind], "it is %#llx", (unsigned long long)digest);
}

int main(void) {
    check_begin("families");
    for (int number = 0; check_next_case(&number, CASES); number++) {
        family_case f = draw_case(number);
        check_framed(&f);
        drop_case(&f);
    }
    for (int kind = 0; kind < KINDS; kind++) check_digest(kind);
    return check_end(RF_RAN_STRIPS | RF_RAN_PAIRS | RF_RAN_ROWS | RF_RAN_CONVERT | RF_RAN_PREMULTIPLY);
}
