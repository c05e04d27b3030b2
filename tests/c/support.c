#define _DEFAULT_SOURCE
#include "support.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef CHECK_SANITIZED
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)0)
#endif

enum { CACHE_LINE = 64, SLACK_BYTE = 0xa5 };

static const char *program_name;
static char description[1024];
static long seed, only_case, percent, current_case = -1;
static uint64_t random_state;
static bool wanted[RF_ISA_COUNT];
static int64_t kernels_run[RF_ISA_COUNT];
static long runs[RF_ISA_COUNT];

static long setting(const char *name, long otherwise) {
    const char *text = getenv(name);
    return text && *text ? atol(text) : otherwise;
}

static void say_where(void) {
    fprintf(stderr, "FAILED: check_%s, with CHECK_SEED=%ld", program_name, seed);
    if (current_case >= 0) fprintf(stderr, " CHECK_CASE=%ld", current_case);
    fprintf(stderr, "\n  %s\n", description);
}

static void on_crash(int number) {
    say_where();
    fprintf(stderr, "  %s\n", strsignal(number));
    _exit(1);
}

void check_describe(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(description, sizeof description, format, arguments);
    va_end(arguments);
}

void check_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say_where();
    fputs("  ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\n", stderr);
    va_end(arguments);
    _exit(1);
}

void check_begin(const char *program) {
    program_name = program;
    seed = setting("CHECK_SEED", 1);
    only_case = setting("CHECK_CASE", -1);
    percent = setting("CHECK_PERCENT", 100);
    check_seed((uint64_t)seed);
#ifdef CHECK_SANITIZED
    __sanitizer_set_death_callback(say_where);
#else
    signal(SIGSEGV, on_crash);
    signal(SIGBUS, on_crash);
#endif
    signal(SIGILL, on_crash);
    const char *names = getenv("CHECK_SETS");
    for (rf_isa isa = 0; isa < RF_ISA_COUNT; isa++) {
        wanted[isa] = names && *names ? strstr(names, rf_isa_name(isa)) != NULL : rf_isa_usable(isa);
        CHECK(!wanted[isa] || rf_isa_usable(isa), "CHECK_SETS names %s, which cannot run here", rf_isa_name(isa));
    }
}

bool check_next_case(int *number, int count) {
    if (only_case >= 0 && *number > only_case) return false;
    if (only_case >= 0) *number = (int)only_case;
    const bool runs_now = only_case >= 0 || *number * 100L < count * percent;
    current_case = runs_now ? *number : -1;
    check_seed((uint64_t)seed << 32 | (uint32_t)*number);
    return runs_now;
}

bool check_wants(rf_isa isa) {
    return wanted[isa];
}

void check_ran(rf_isa isa, int64_t report) {
    CHECK(report >= 0 && (report & 0xf) == isa, "asked for %s, but the report is %#llx", rf_isa_name(isa),
          (long long)report);
    kernels_run[isa] |= report;
    runs[isa]++;
}

static const char *emulator_of(rf_isa isa) {
#ifdef RF_EMULATE_AVX512
    if (isa == RF_AVX512) return "SIMDe";
#endif
    const char *name = getenv("CHECK_EMULATOR");
    return name && *name ? name : NULL;
}

void check_set_ran(rf_isa isa, int64_t kernels) {
    check_describe("at the end");
    const long long idle = kernels & ~kernels_run[isa];
    CHECK(!wanted[isa] || only_case >= 0 || (runs[isa] && !idle), "%s ran %ld times, and never the kernels %#llx",
          rf_isa_name(isa), runs[isa], idle);
}

int check_end(int64_t kernels) {
    long total = 0;
    for (rf_isa isa = 0; isa < RF_ISA_COUNT; isa++) {
        check_set_ran(isa, kernels);
        total += runs[isa];
    }
    CHECK(total, "no kernel set ran");
    /* summary.sh reads this line. */
    printf("%s: %ld runs passed;", program_name, total);
    for (rf_isa isa = 0; isa < RF_ISA_COUNT; isa++)
        printf(" %s=%s", rf_isa_name(isa), !runs[isa] ? "no" : emulator_of(isa) ? emulator_of(isa) : "native");
    printf("\n");
    return 0;
}

void check_seed(uint64_t value) {
    random_state = value;
    random_state = check_random();
}

/* SplitMix64. */
uint64_t check_random(void) {
    uint64_t z = random_state += 0x9e3779b97f4a7c15u;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
    z = (z ^ z >> 27) * 0x94d049bb133111ebu;
    return z ^ z >> 31;
}

int check_between(int low, int high) {
    return low + (int)(check_random() % (uint64_t)(high - low + 1));
}

double check_fraction(void) {
    return (double)(check_random() >> 11) * 0x1p-53;
}

bool check_one_in(int n) {
    return check_between(1, n) == 1;
}

void check_fill(void *bytes, size_t count) {
    uint8_t *to = bytes;
    for (; count >= 8; count -= 8, to += 8) memcpy(to, &(uint64_t){check_random()}, 8);
    memcpy(to, &(uint64_t){check_random()}, count);
}

static size_t page_size(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

static guarded guarded_aligned(size_t size, size_t alignment) {
    const size_t page = page_size(), room = (size / page + 1) * page;
    uint8_t *pages = mmap(NULL, room + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED && !mprotect(pages + page, room, PROT_READ | PROT_WRITE), "cannot map %zu bytes", size);
    const size_t before = check_one_in(2) ? 0 : (room - size) / alignment * alignment, after = room - before - size;
    uint8_t *bytes = pages + page + before;
    memset(bytes - before, SLACK_BYTE, before);
    memset(bytes + size, SLACK_BYTE, after);
    check_fill(bytes, size);
    ASAN_POISON_MEMORY_REGION(bytes - before, before);
    ASAN_POISON_MEMORY_REGION(bytes + size, after);
    return (guarded){bytes, size, pages, room + 2 * page};
}

guarded guarded_new(size_t size) {
    return guarded_aligned(size, 1);
}

static bool is_slack(const uint8_t *from, const uint8_t *end) {
    return from == end || (*from == SLACK_BYTE && !memcmp(from, from + 1, (size_t)(end - from - 1)));
}

void guarded_free(guarded buffer) {
    const uint8_t *first = buffer.pages + page_size(), *end = buffer.pages + buffer.pages_size - page_size();
    ASAN_UNPOISON_MEMORY_REGION(first, (size_t)(end - first));
    CHECK(is_slack(first, buffer.bytes), "a write before a buffer of %zu bytes", buffer.size);
    CHECK(is_slack(buffer.bytes + buffer.size, end), "a write after a buffer of %zu bytes", buffer.size);
    munmap(buffer.pages, buffer.pages_size);
}

static void lend(check_scratch *scratch, size_t size) {
    scratch->memory = guarded_aligned(size, scratch->aligned ? CACHE_LINE : 1);
    scratch->workspace = (rf_workspace){scratch->memory.bytes, size};
}

check_scratch check_scratch_begin(void) {
    check_scratch scratch = {.aligned = !check_one_in(4)};
    lend(&scratch, 0);
    return scratch;
}

bool check_scratch_grows(check_scratch *scratch, rf_status status) {
    guarded_free(scratch->memory);
    if (status != RF_NEEDS_SCRATCH) return false;
    const size_t size = scratch->workspace.scratch_bytes, asked = scratch->workspace.needed;
    CHECK(asked > size, "given %zu bytes of scratch, a run asks for %zu", size, asked);
    CHECK(++scratch->attempts < 1000, "a run keeps asking for more scratch");
    /* The size that a run asks for allows for any alignment, so aligned scratch is exact with a line less. */
    lend(scratch, scratch->aligned && asked > size + CACHE_LINE ? asked - CACHE_LINE : asked);
    return true;
}
