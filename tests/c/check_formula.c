/* A wrong formula kernel changes no byte, since the table then takes over: it only loses the speed.
 * So each SIMD set must accept nearly all tables that follow the formula, and none that do not. */
#include "conversions.h"

enum { CASES = 600, TYPES = RF_BFLOAT16 + 1 };

int main(void) {
    int offered[TYPES] = {0}, accepted[RF_ISA_COUNT][TYPES] = {{0}};
    check_begin("formula");
    for (int number = 0; check_next_case(&number, CASES); number++) {
        conversion floats;
        conversion_draw(&floats, 3);
        if (check_one_in(4)) {
            floats.table[check_between(0, 3 * 256 - 1)] ^= 1;
            floats.follows_formula = false;
        }
        offered[floats.type] += floats.follows_formula;
        for (rf_isa isa = 0; isa < RF_ISA_COUNT; isa++) {
            if (!check_wants(isa)) continue;
            check_describe("%s: type %d", rf_isa_name(isa), floats.type);
            rf_convert *convert = rf_convert_new(floats.type, 3, floats.table, floats.formula);
            CHECK(floats.follows_formula || !rf_convert_uses_formula(convert, isa),
                  "the formula replaces another table");
            accepted[isa][floats.type] += rf_convert_uses_formula(convert, isa);
            check_ran(isa, isa | RF_RAN_CONVERT);
            rf_convert_free(convert);
        }
    }
    check_describe("at the end");
    for (rf_isa isa = RF_SCALAR + 1; isa < RF_ISA_COUNT; isa++)
        for (int type = 0; check_wants(isa) && type < TYPES; type++)
            CHECK(10 * accepted[isa][type] >= 9 * offered[type], "%s takes the formula for %d of %d tables of type %d",
                  rf_isa_name(isa), accepted[isa][type], offered[type], type);
    return check_end(RF_RAN_CONVERT);
}
