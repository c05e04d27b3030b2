/* What the checker's programs share. Each check_*.c is a program of this shape:
 *
 *     int main(void) {
 *         check_begin("warp");
 *         for (int number = 0; check_next_case(&number, 500); number++) {
 *             ...draw a case, with check_between and check_fill...
 *             for (rf_isa isa = 0; isa < RF_ISA_COUNT; isa++)
 *                 if (check_wants(isa)) { ...run it, call check_ran with its report, CHECK the result... }
 *         }
 *         return check_end(RF_RAN_THIS | RF_RAN_THAT);
 *     }
 *
 * From the environment: CHECK_SEED, CHECK_CASE (only that one), CHECK_PERCENT (of the usual number of
 * cases), CHECK_SETS (names, such as "avx2+avx512": each must be usable) and CHECK_EMULATOR (its name). */
#ifndef CHECK_SUPPORT_H
#define CHECK_SUPPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "resize.h"

#define CHECK_COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define CHECK(condition, ...) ((condition) ? (void)0 : check_fail(__VA_ARGS__))

void check_begin(const char *program);

/* Whether case `*number` of the usual `count` is to run. It seeds the random numbers, so a case can run alone. */
bool check_next_case(int *number, int count);

/* Says what runs now, for the message of a failure or a crash. */
void check_describe(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void check_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

bool check_wants(rf_isa isa);

/* Takes the report of a run, which must name `isa`. */
void check_ran(rf_isa isa, int64_t report);

/* Fails if `isa` is wanted, and has not reported all of `kernels`. */
void check_set_ran(rf_isa isa, int64_t kernels);

/* Fails unless every wanted set reported all of `kernels`. Prints what ran, and returns main's result. */
int check_end(int64_t kernels);

/* Draw one number to a statement: compilers differ in the order in which they evaluate arguments. */
void check_seed(uint64_t seed);
uint64_t check_random(void);
int check_between(int low, int high); /* both included */
double check_fraction(void);          /* in [0, 1) */
bool check_one_in(int n);
void check_fill(void *bytes, size_t count);

/* Random bytes between two pages that may not be touched, flush against one of them, at random. Freeing
 * fails if the slack on the other side has changed, and under AddressSanitizer so does reading it. */
typedef struct {
    uint8_t *bytes;
    size_t size;
    uint8_t *pages;
    size_t pages_size;
} guarded;

guarded guarded_new(size_t size);
void guarded_free(guarded buffer);

typedef struct {
    rf_workspace workspace;
    guarded memory;
    bool aligned;
    int attempts;
} check_scratch;

check_scratch check_scratch_begin(void);
bool check_scratch_grows(check_scratch *scratch, rf_status status);

/* Calls an entry point such as rf_resize with the least guarded scratch that it takes, as its last argument.
 * Gives its report. */
#define CHECK_CALL(entry, ...)                                                                    \
    __extension__({                                                                               \
        check_scratch scratch_ = check_scratch_begin();                                           \
        while (check_scratch_grows(&scratch_, entry(__VA_ARGS__, &scratch_.workspace))) continue; \
        scratch_.workspace.ran;                                                                   \
    })

#endif
