/* Values of options, as people type them and as nobody should. */
#include "tests/tuner/mutate.h"
#include "tune/cli/parse.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

#define EACH(item, array)                                                                                              \
    for (const __typeof__(*(array)) *item = array; item < (array) + sizeof(array) / sizeof *(array); item++) // NOLINT

static void every_way_to_write_a_count_gives_the_same(void **state) {
    (void)state;
    static const struct {
        const char *text;
        uint64_t count;
    } counts[] = {{"1048576", 1 << 20},  {"1M", 1 << 20},
                  {"1m", 1 << 20},       {"1Mi", 1 << 20},
                  {"2^20", 1 << 20},     {"2**20", 1 << 20},
                  {"1024K", 1 << 20},    {" 1 M\r\n", 1 << 20},
                  {"0x100000", 1 << 20}, {"1_048_576", 1 << 20},
                  {"1E6", 1000000},      {"10^6", 1000000},
                  {"2.5e3", 2500},       {"1.5k", 1536},
                  {"010", 10},           {"0", 0},
                  {"2^63", 1ULL << 63},  {"18446744073709551615", UINT64_MAX}};
    EACH (each, counts) {
        uint64_t count = 7;
        assert_int_equal(parse_count(each->text, &count), WT_OK);
        assert_int_equal(count, each->count);
    }
}

static void what_is_no_count_is_refused_by_name(void **state) {
    (void)state;
    static const char *const texts[] = {"",    "-1",  "1.5", "2^64", "2^-1", "^2",    "2^", "1MB",
                                        "1 2", "nan", "inf", "k",    "1e30", "1,000", "^0", "18446744073709551616"};
    EACH (text, texts) {
        uint64_t count;
        assert_int_equal(parse_count(*text, &count), WT_BAD_ARGUMENT);
        assert_non_null(strstr(wt_message(), *text));
    }
}

static void durations_take_units_and_clock_form(void **state) {
    (void)state;
    static const char *const ninety_seconds[] = {"90", "90s", "90 SEC", "1.5m", "1m30s", "1:30", "0:01:30", "90000ms"};
    static const char *const others[] = {"", "0", "-5s", "5x", "s", "1m30", "1:", "1:2:3:4", "1e99h"};
    double seconds;
    EACH (text, ninety_seconds) {
        assert_int_equal(parse_duration(*text, &seconds), WT_OK);
        assert_float_equal(seconds, 90, 1e-6);
    }
    EACH (text, others)
        assert_int_equal(parse_duration(*text, &seconds), WT_BAD_ARGUMENT);
}

static void architectures_take_every_usual_name(void **state) {
    (void)state;
    static const char *const hopper[] = {"sm_90", "SM90", "sm_90a", "compute_90", "90", "9.0"};
    int arch;
    EACH (text, hopper) {
        assert_int_equal(parse_arch(*text, &arch), WT_OK);
        assert_int_equal(arch, 90);
    }
    assert_int_equal(parse_arch("hopper", &arch), WT_BAD_ARGUMENT);
}

static wt_status add_count(void *total, const char *item) {
    uint64_t count;
    WT_TRY(parse_count(item, &count));
    *(uint64_t *)total += count;
    return WT_OK;
}

static void lists_take_commas_and_blanks(void **state) {
    (void)state;
    uint64_t total = 0;
    assert_int_equal(parse_list(" 1k, 2^3 5,\r\n", add_count, &total), WT_OK);
    assert_int_equal(total, 1037);
    assert_int_equal(parse_list(" , ", add_count, &total), WT_BAD_ARGUMENT);
}

static void sizes_take_ranges_and_never_thousands_for_a_list(void **state) {
    (void)state;
    static const struct {
        const char *text;
        uint32_t classes;
    } sound[] = {{"4096,1M", 1 << 12 | 1 << 20}, {"2^12..16k 5", 7 << 12 | 1 << 10}, {"256,512,2048", 3 << 10}};
    static const char *const others[] = {"1,000,000", "65,536", "4k, 16,777,216, 1M", "1k,1,024", "4k..1k",
                                         "1k..",      "1...2x"};
    EACH (each, sound) {
        uint32_t classes = 0;
        assert_int_equal(parse_sizes(each->text, &classes), WT_OK);
        assert_int_equal(classes, each->classes);
    }
    EACH (text, others)
        assert_int_equal(parse_sizes(*text, &(uint32_t){0}), WT_BAD_ARGUMENT);
}

static void types_take_the_names_of_numpy_and_c_that_give_a_width(void **state) {
    (void)state;
    static const struct {
        const char *text;
        wt_type type;
    } names[] = {{"I16", WT_I16},  {"int8", WT_I8},       {"uint64_t", WT_U64}, {"Float32", WT_F32},
                 {"half", WT_F16}, {"bfloat16", WT_BF16}, {"double", WT_F64}};
    wt_type type;
    EACH (each, names) {
        assert_int_equal(parse_type(each->text, &type), WT_OK);
        assert_int_equal(type, each->type);
    }
    assert_int_equal(parse_type("int", &type), WT_BAD_ARGUMENT);
    assert_int_equal(parse_type("float", &type), WT_BAD_ARGUMENT);
}

/* Whatever is taken must be in range, and a count must read back from its own text. */
static void damaged_values_are_refused_or_sound(void **state) {
    (void)state;
    static const char *const sound[] = {"2^20",    "1_000",  "1.5M", "1e6",      "1h30m",
                                        "1:30:00", "sm_90a", "bf16", "1k,2^12 7"};
    int taken = 0;
    for (uint64_t seed = 0; seed < 50000; seed++) {
        char text[32], again[COUNT_TEXT_SIZE];
        const int length = snprintf(text, sizeof text, "%s", sound[seed % (sizeof sound / sizeof *sound)]);
        text[mutate(text, (size_t)length, seed)] = '\0';
        uint64_t count = 0, read_back = 0;
        double seconds;
        int arch;
        wt_type type;
        if (parse_count(text, &count) == WT_OK) {
            assert_int_equal(parse_count(count_text(count, again), &read_back), WT_OK);
            assert_int_equal(read_back, count);
            taken++;
        }
        assert_true(parse_duration(text, &seconds) != WT_OK || (seconds > 0 && seconds <= 1e8));
        assert_true(parse_arch(text, &arch) != WT_OK || (arch >= 10 && arch < 1000));
        assert_true(parse_type(text, &type) != WT_OK || wt_type_of(type)->size);
        assert_in_range(parse_list(text, add_count, &count), WT_OK, WT_BAD_ARGUMENT);
    }
    assert_true(taken > 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_to_write_a_count_gives_the_same),
        cmocka_unit_test(what_is_no_count_is_refused_by_name),
        cmocka_unit_test(durations_take_units_and_clock_form),
        cmocka_unit_test(architectures_take_every_usual_name),
        cmocka_unit_test(lists_take_commas_and_blanks),
        cmocka_unit_test(sizes_take_ranges_and_never_thousands_for_a_list),
        cmocka_unit_test(types_take_the_names_of_numpy_and_c_that_give_a_width),
        cmocka_unit_test(damaged_values_are_refused_or_sound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
