/* rf_adjust on every set, with whole lists of operations, against the scalar set with one operation at a time. */
#include <math.h>
#include <string.h>

#include "../../src/common.h"
#include "adjust.h"
#include "images.h"

enum { CASES = 1500, MOST_OPERATIONS = 12, MOST_TAPS = 23 };

typedef struct {
    rf_adjust_request request;
    rf_operation operations[MOST_OPERATIONS];
    guarded tables[MOST_OPERATIONS];
} adjust_case;

/* Round factors put products on whole numbers, where the forms of a blend differ. */
static double draw_factor(void) {
    if (check_one_in(10)) return (check_fraction() - 0.5) * (check_one_in(2) ? 140 : 2e6);
    return check_one_in(3) ? check_between(0, 20) / 10.0 : 2 * check_fraction();
}

static double draw_radius(void) {
    if (check_one_in(10)) return check_fraction() * (check_one_in(2) ? 150 : 1e6);
    return check_one_in(4) ? check_between(0, 8) / 2.0 : 2.5 * check_fraction();
}

/* Binomial weights make ties; the others are Gaussian, or lopsided. */
static void draw_weights(uint8_t *to, int taps) {
    const int style = check_between(0, 3);
    const double sigma = 0.1 + 3 * check_fraction();
    double weights[MOST_TAPS], sum = 0;
    for (int t = 0; t < taps; sum += weights[t++])
        weights[t] = style == 0   ? (t ? weights[t - 1] * (taps - t) / t : 1)
                     : style == 1 ? 0.01 + check_fraction()
                                  : exp(-0.5 * pow((t - taps / 2) / sigma, 2));
    for (int t = 0; t < taps; t++) memcpy(to + t * sizeof(float), &(float){(float)(weights[t] / sum)}, sizeof(float));
}

static int draw_taps(int side) {
    const int most = check_one_in(8) ? MOST_TAPS / 2 : 3;
    return 2 * check_between(0, RF_MIN(side - 1, most)) + 1;
}

static void draw_operation(adjust_case *a, int i, bool filters) {
    const int channels = a->request.channels;
    rf_operation *o = a->operations + i;
    do o->kind = (rf_operation_kind)check_between(0, filters ? RF_CONVOLVE : RF_SWAP_CHANNELS);
    while (channels % 2 == 0 && o->kind >= RF_CONTRAST && o->kind <= RF_GREY);
    o->flags = check_between(0, RF_TORCH | RF_FUSED);
    size_t table_bytes = 1;
    switch (o->kind) {
        case RF_HUE: o->a = o->flags & RF_TORCH ? check_fraction() - 0.5 : check_between(0, 255); break;
        case RF_POSTERIZE: o->a = check_between(0, 8); break;
        case RF_SOLARIZE: o->a = check_between(0, 510) / 2.0; break;
        case RF_AUTOCONTRAST:
            if (o->flags & RF_TORCH || check_one_in(2)) break;
            o->a = 30 * check_fraction();
            o->b = check_between(0, 100);
            break;
        case RF_TABLE: table_bytes = 256 * (size_t)channels; break;
        case RF_SWAP_CHANNELS: table_bytes = (size_t)channels; break;
        case RF_BOX_BLUR:
        case RF_GAUSSIAN_BLUR:
            o->a = draw_radius();
            o->b = draw_radius();
            break;
        case RF_CONVOLVE:
            o->a = draw_taps(a->request.width);
            o->b = draw_taps(a->request.height);
            table_bytes = (size_t)(o->a + o->b) * sizeof(float);
            break;
        default: o->a = draw_factor();
    }
    a->tables[i] = guarded_new(table_bytes);
    uint8_t *table = a->tables[i].bytes;
    o->table = table;
    for (int c = 0; o->kind == RF_SWAP_CHANNELS && c < channels; c++) {
        const int other = check_between(0, c);
        table[c] = table[other];
        table[other] = (uint8_t)c;
    }
    if (o->kind != RF_CONVOLVE) return;
    draw_weights(table, (int)o->a);
    draw_weights(table + (int)o->a * sizeof(float), (int)o->b);
}

/* Some images span several strips and bands. */
static void draw_case(adjust_case *a, int number) {
    static const int channels[] = {1, 2, 3, 3, 3, 3, 4};
    rf_adjust_request *r = &a->request;
    const bool large = number % 25 == 3, long_list = number % 10 == 4;
    r->channels = channels[check_between(0, CHECK_COUNT(channels) - 1)];
    r->height = large ? check_between(97, 130) : check_between(1, check_one_in(3) ? 5 : 50);
    r->width = large ? check_between(90, 140) : check_between(1, check_one_in(3) ? 5 : 70);
    r->operations = a->operations;
    r->count = long_list ? MOST_OPERATIONS : check_between(1, 3);
    for (int i = 0; i < r->count; i++) draw_operation(a, i, !long_list);
}

static bool doubted;

static rf_status adjust(const rf_adjust_request *r, uintptr_t planes, rf_isa isa, rf_workspace *workspace) {
    const rf_status status = rf_adjust(r, planes, 0, isa, workspace);
    doubted |= status == RF_DOUBTFUL;
    return status;
}

static int run(const rf_adjust_request *r, const image *planes, rf_isa isa) {
    const rf_operation *first = r->operations;
    check_describe("%s: %d x %d x %d, %d operations, the first of kind %d with flags %d, %.17g and %.17g",
                   rf_isa_name(isa), r->channels, r->height, r->width, r->count, first->kind, first->flags, first->a,
                   first->b);
    return CHECK_CALL(adjust, r, (uintptr_t)planes->memory.bytes, isa);
}

static image planes_new(const rf_adjust_request *r) {
    return image_new(r->channels * r->height, r->width, 1, 1, IMAGE_DENSE);
}

int main(void) {
    check_begin("adjust");
    for (int number = 0; check_next_case(&number, CASES); number++) {
        adjust_case a = {0};
        draw_case(&a, number);
        const image source = planes_new(&a.request), expected = planes_new(&a.request), got = planes_new(&a.request);
        image_paint(&source);
        memcpy(expected.memory.bytes, source.memory.bytes, source.memory.size);
        doubted = false;
        rf_adjust_request one = a.request;
        for (one.count = 1; one.operations < a.operations + a.request.count; one.operations++)
            run(&one, &expected, RF_SCALAR);
        const bool expects_doubt = doubted;
        for (rf_isa isa = 0; isa < RF_ISA_COUNT; isa++) {
            if (!check_wants(isa)) continue;
            memcpy(got.memory.bytes, source.memory.bytes, source.memory.size);
            doubted = false;
            check_ran(isa, run(&a.request, &got, isa));
            CHECK(doubted == expects_doubt, "the sets disagree on a doubt");
            if (!doubted && memcmp(got.memory.bytes, expected.memory.bytes, got.memory.size))
                image_expect(&got, &expected, source.memory.bytes);
        }
        for (int i = 0; i < a.request.count; i++) guarded_free(a.tables[i]);
        image_free(source);
        image_free(expected);
        image_free(got);
    }
    for (rf_isa isa = RF_SCALAR + 1; isa < RF_ISA_COUNT; isa++) check_set_ran(isa, RF_RAN_SHORTS);
    return check_end(RF_RAN_TABLE | RF_RAN_COLOUR | RF_RAN_SMOOTH | RF_RAN_BLUR | RF_RAN_CONVOLVE);
}
