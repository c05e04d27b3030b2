/* The same bytes on every CPU. Weights are floating-point work, which the other programs cannot see, as they
 * compare sets on one machine. The digests here are those of x86-64, where the Python tests hold the same
 * rules against the peers. */
#include "images.h"

enum { CASES_PER_RULE = 48, RULES = RF_PICK_CENTRE_DOUBLE + 1 };

static const uint64_t X86_DIGESTS[RULES] = {
    0x28c267c75a7303b8u, 0xd25c5fa7d7fa01deu, 0xedbad5b6582b3950u, 0x62003fecfaa61e25u,
    0x89cc63b709494bf8u, 0xe3bfc24f6eb51e59u, 0x891636080ddc752u,  0x7b4e03eb39a61d58u,
    0x6152e9e6a569887au, 0x567169739e456b26u, 0x661ffa3bce71e843u, 0xb32ef0f84614bb89u,
    0x5176a6b5d744ad8fu, 0x4ab090fa939a174du, 0xb413baf2ca6829c9u, 0xa67652683b1a4789u,
};

/* FNV-1a. */
static uint64_t add_to_digest(uint64_t digest, const guarded *memory) {
    for (size_t i = 0; i < memory->size; i++) digest = (digest ^ memory->bytes[i]) * 0x100000001b3u;
    return digest;
}

static rf_axis *draw_axis(rf_rule rule, int options, int source, int size, bool boxed) {
    const float start = boxed ? (float)(check_fraction() * source / 2) : 0;
    const float extent = boxed ? (float)(check_fraction() * source / 2) : (float)source;
    return rf_axis_new(rule, options, source, size, start, extent);
}

/* The bits of the case's number choose the options, the order of the passes, the long axis and a box. */
static uint64_t add_case(uint64_t digest, rf_isa isa, rf_rule rule, int number) {
    const int options = number & (RF_WEIGHTS_22_BIT | RF_FUSED_CENTRES);
    const bool vertical_first = number & 4, tall = number & 8;
    const bool boxed = number & 16 && (rule < RF_TWO_POINT || rule == RF_PICK_RUNNING_SUM);
    int lengths[4]; /* source and target heights, then widths */
    for (int i = 0; i < 4; i++) lengths[i] = check_between(1, (i < 2) == tall ? 700 : 24);
    image source = image_new(lengths[0], lengths[2], 3, 1, IMAGE_DENSE);
    image target = image_new(lengths[1], lengths[3], 3, 1, IMAGE_DENSE);
    rf_axis *down = draw_axis(rule, options, lengths[0], lengths[1], boxed);
    rf_axis *across = draw_axis(rule, options, lengths[2], lengths[3], boxed);
    const rf_resize_request request = {
        .source = source.view,
        .target = target.view,
        .crop = {0, 0, lengths[0], lengths[2]},
        .place = {0, 0, lengths[1], lengths[3]},
        .down = down,
        .across = across,
        .flags = rule >= RF_PICK_RUNNING_SUM ? RF_PICKS : vertical_first * RF_VERTICAL_FIRST,
    };
    check_ran(isa, CHECK_CALL(rf_resize, &request, 0, 0, isa));
    digest = add_to_digest(digest, &target.memory);
    rf_axis_free(down);
    rf_axis_free(across);
    image_free(source);
    image_free(target);
    return digest;
}

int main(void) {
    check_begin("same_bytes");
    for (rf_isa isa = 0; isa < RF_ISA_COUNT; isa++) {
        for (rf_rule rule = RF_BOX; check_wants(isa) && (int)rule < RULES; rule++) {
            check_describe("%s: rule %d", rf_isa_name(isa), rule);
            uint64_t digest = 0;
            for (int number = 0; number < CASES_PER_RULE; number++) {
                check_seed((uint64_t)rule * CASES_PER_RULE + number);
                digest = add_case(digest, isa, rule, number);
            }
            CHECK(digest == X86_DIGESTS[rule], "the digest is %#llx", (unsigned long long)digest);
        }
    }
    return check_end(RF_RAN_ACROSS | RF_RAN_DOWN | RF_RAN_DOWN_FIRST | RF_RAN_SHUFFLE);
}
