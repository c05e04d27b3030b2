/* rf_resize_jpeg on every set, against rf_resize on the pixels that the file was made from. Then the file is damaged,
 * and every set must doubt what the scalar one doubts, and otherwise give its pixels. */
#include <stdlib.h>

#include "../../src/common.h"
#include "conversions.h"
#include "jpeg.h"
#include "jpeg_files.h"

enum { UNCHANGED = -1 };

typedef struct {
    int rule, options;
    bool whole; /* no crop and no part */
} method;

/* Draws a crop, a size and a part along one axis. */
static rf_axis *draw_axis(int length, method m, int *first, int *cropped, int *part, int *count) {
    if (m.rule < RF_CV_LINEAR && !m.options && check_one_in(8)) m.rule = UNCHANGED;
    *first = m.whole || check_one_in(2) ? 0 : check_between(0, length - 1);
    *cropped = m.whole || check_one_in(2) ? length - *first : check_between(1, length - *first);
    int size = m.rule == UNCHANGED ? *cropped : check_between(1, check_one_in(4) ? 4 : 70);
    double extent = *cropped;
    if (m.rule == RF_CV_AREA) size = RF_MIN(size, *cropped);
    if (m.rule == RF_CV_CELLS || m.rule == RF_CV_HALVES) {
        const int cell = m.rule == RF_CV_HALVES ? 2 : check_between(1, 9);
        size = RF_DIVIDE_UP(*cropped, cell);
        extent = 1.0 / cell;
        m.options = RF_BY_FACTOR;
    }
    *count = m.whole || !check_one_in(4) ? size : check_between(1, size);
    *part = check_between(0, size - *count);
    if (m.rule < RF_CV_LINEAR && !m.options) m.options = check_between(0, RF_WEIGHTS_22_BIT);
    return m.rule == UNCHANGED ? NULL : rf_axis_new((rf_rule)m.rule, m.options, *cropped, size, 0, extent);
}

static method draw_method(bool plain, bool whole) {
    switch (plain ? 0 : check_between(0, 7)) {
        case 0: return (method){UNCHANGED, 0, whole};
        case 1: return (method){RF_PICK_CENTRE_DOUBLE, 0, whole};
        case 2: return (method){check_between(RF_BOX, RF_FOUR_POINT), RF_LINEAR_LIGHT, whole};
        case 3:
        case 4: return (method){check_between(RF_CV_LINEAR, RF_CV_LANCZOS4), 0, whole};
        default: return (method){check_between(RF_BOX, RF_FOUR_POINT), 0, whole};
    }
}

static rf_resize_request draw_request(const rf_jpeg *jpeg, bool in_bands, conversion *floats) {
    static const uint8_t fill[3] = {1, 22, 233};
    const bool plain = !in_bands && check_one_in(2);
    const method m = draw_method(plain, in_bands);
    rf_resize_request r = {.source = {.height = jpeg->height, .width = jpeg->width, .channels = 3, .item = 1}};
    if (jpeg->channels == 1 && check_one_in(2)) r.source.channels = 1;
    r.down = draw_axis(jpeg->height, m, &r.crop.top, &r.crop.height, &r.top, &r.place.height);
    r.across = draw_axis(jpeg->width, m, &r.crop.left, &r.crop.width, &r.left, &r.place.width);
    if (m.rule == RF_PICK_CENTRE_DOUBLE) r.flags = RF_PICKS;
    if (m.rule <= RF_FOUR_POINT && !m.options && check_one_in(3)) r.flags = RF_VERTICAL_FIRST;
    if (!plain) r.flags |= RF_HFLIP * check_between(0, 3); /* or RF_VFLIP, or both */
    r.target = (rf_view){.channels = r.source.channels, .item = 1};
    if (!plain && check_one_in(3)) {
        conversion_draw(floats, (int)r.source.channels);
        r.convert = rf_convert_new(floats->type, (int)r.source.channels, floats->table, floats->formula);
        r.target.item = floats->item;
    }
    r.fill = check_one_in(5) ? fill : NULL;
    if (r.fill) r.place.top = check_between(0, 3), r.place.left = check_between(0, 3);
    r.target.height = r.place.height + 2 * r.place.top;
    r.target.width = r.place.width + 2 * r.place.left;
    if (r.place.top && check_one_in(8)) r.place.height = 0;
    return r;
}

static image target_for(const rf_resize_request *request, int options) {
    const rf_view *shape = &request->target;
    return image_new((int)shape->height, (int)shape->width, (int)shape->channels, (int)shape->item, options);
}

static rf_status run(rf_resize_request request, const rf_jpeg *jpeg, const image *target, rf_isa isa) {
    request.target = target->view;
    const uintptr_t to = image_take_address(&request.target);
    check_scratch scratch = check_scratch_begin();
    rf_status status;
    do status = rf_resize_jpeg(&request, (uintptr_t)jpeg, to, isa, &scratch.workspace);
    while (check_scratch_grows(&scratch, status));
    if (status == RF_DONE && check_wants(isa)) check_ran(isa, scratch.workspace.ran);
    return status;
}

/* Without `expected`, the file must be doubted. */
static void check_sets(const rf_resize_request *r, guarded file, const image *expected, const char *state) {
    for (rf_isa isa = 0; isa < RF_ISA_COUNT; isa++) {
        if (!check_wants(isa)) continue;
        const image target = target_for(r, IMAGE_ANY_LAYOUT | IMAGE_MAY_PAD);
        uint8_t *before = memcpy(malloc(target.memory.size), target.memory.bytes, target.memory.size);
        check_describe("%s: a %s file of %dx%d, crop %d %d %d %d, flags %d, to %s", rf_isa_name(isa), state,
                       (int)r->source.height, (int)r->source.width, r->crop.top, r->crop.left, r->crop.height,
                       r->crop.width, r->flags, image_describe(&target));
        rf_jpeg jpeg;
        CHECK(rf_jpeg_open(file.bytes, file.size, isa, &jpeg), "it does not open");
        const rf_status status = run(*r, &jpeg, &target, isa);
        CHECK(status == (expected ? RF_DONE : RF_DOUBTFUL), "the status is %d", status);
        if (expected) image_expect(&target, expected, before);
        free(before);
        image_free(target);
    }
}

static int check_damaged(const rf_resize_request *request, guarded file, const rf_jpeg *sound, const image *expected) {
    /* A larger quantiser overflows; anything else is done to the scan. */
    const uint8_t *from = check_one_in(3) ? sound->components[0].quantisers + 1 : sound->scan;
    const int bytes = from == sound->scan ? (int)(sound->scan_end - from) : 8;
    uint8_t *byte = file.bytes + (from - file.bytes) + check_between(0, bytes - 1);
    *byte ^= (uint8_t)(1 << check_between(0, 7));
    rf_jpeg jpeg;
    if (!rf_jpeg_open(file.bytes, file.size, RF_SCALAR, &jpeg)) {
        for (rf_isa isa = 0; isa < RF_ISA_COUNT; isa++)
            CHECK(!check_wants(isa) || !rf_jpeg_open(file.bytes, file.size, isa, &jpeg), "only scalar refuses it");
        return 0;
    }
    const rf_status status = run(*request, &jpeg, expected, RF_SCALAR);
    check_sets(request, file, status == RF_DONE ? expected : NULL, "damaged");
    return status == RF_DOUBTFUL;
}

/* Returns whether the damaged file was doubted. */
static int check_case(int number) {
    const bool in_bands = number % 50 == 3;
    const int longest = number % 10 == 1 ? 300 : number % 10 == 2 ? 6 : 90;
    const int height = in_bands ? check_between(500, 700) : check_between(1, longest);
    const jpeg_file made = jpeg_file_new(height, in_bands ? check_between(800, 1100) : check_between(1, longest));
    rf_jpeg jpeg;
    check_describe("a new file");
    CHECK(rf_jpeg_open(made.file.bytes, made.file.size, RF_SCALAR, &jpeg) && jpeg.plain_header, "it does not open");
    conversion floats;
    const rf_resize_request request = draw_request(&jpeg, in_bands, &floats);
    const image expected = target_for(&request, IMAGE_DENSE);
    rf_resize_request plain = request;
    plain.source = made.pixels.view;
    plain.source.channels = request.source.channels;
    plain.target = expected.view;
    CHECK_CALL(rf_resize, &plain, 0, 0, RF_SCALAR);
    check_sets(&request, made.file, &expected, "sound");
    const int doubted = !in_bands && check_damaged(&request, made.file, &jpeg, &expected);
    rf_axis_free((rf_axis *)request.down);
    rf_axis_free((rf_axis *)request.across);
    rf_convert_free((rf_convert *)request.convert);
    image_free(expected);
    jpeg_file_free(made);
    return doubted;
}

int main(void) {
    check_begin("jpeg");
    int cases = 0, doubted = 0;
    for (int number = 0; check_next_case(&number, 400); number++, cases++) doubted += check_case(number);
    CHECK(doubted || cases == 1, "no damaged file was doubted");
    return check_end(RF_RAN_HUFFMAN | RF_RAN_LANES | RF_RAN_IDCT | RF_RAN_YCBCR);
}
