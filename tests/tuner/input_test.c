/* The user's own data: .npy files as NumPy writes them, raw files, and damaged ones. */
#include "runtime/base/error.h"
#include "tests/tuner/mutate.h"
#include "tune/search/input.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

enum { FILE_ROOM = 512 };

static char path[] = "/tmp/warptune-input-XXXXXX";
static const unsigned char ITEMS[12] = {1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0};

static void save(const void *bytes, size_t size) {
    FILE *file = fopen(path, "r+b");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(ftruncate(fileno(file), (off_t)size), 0);
    assert_int_equal(fclose(file), 0);
}

/* The items start at byte 128. */
static size_t make_npy(char bytes[FILE_ROOM], int version, const char *descr, const char *order, const char *shape) {
    const int start = version == 1 ? 10 : 12;
    char header[FILE_ROOM];
    memcpy(bytes, "\x93NUMPY\0\0\0\0\0", 12);
    bytes[6] = (char)version;
    bytes[8] = (char)(128 - start);
    snprintf(header, sizeof header, "{'descr': %s, 'fortran_order': %s, 'shape': %s, }", descr, order, shape);
    snprintf(bytes + start, FILE_ROOM - 12, "%-*.*s\n", 127 - start, 127 - start, header);
    memcpy(bytes + 128, ITEMS, sizeof ITEMS);
    return 128 + sizeof ITEMS;
}

static wt_status describe_npy(int version, const char *descr, const char *order, const char *shape, input_file *file) {
    char bytes[FILE_ROOM];
    save(bytes, make_npy(bytes, version, descr, order, shape));
    return input_describe(path, file);
}

static void expect_items(const input_file *file, const uint32_t *expected, uint64_t count) {
    job *work;
    assert_int_equal(job_create(workload_named("reduce"), "op=sum type=u32", count, 1, &work), WT_OK);
    assert_int_equal(input_fill(file, work), WT_OK);
    assert_memory_equal(work->arrays[0].data, expected, count * sizeof *expected);
    job_destroy(work);
}

static void every_version_gives_its_type_and_items(void **state) {
    (void)state;
    for (int version = 1; version <= 3; version++) {
        input_file file;
        assert_int_equal(describe_npy(version, "'<u4'", "False", "(3,)", &file), WT_OK);
        assert_int_equal(file.type, WT_U32);
        expect_items(&file, (uint32_t[]){1, 2}, 2);
        expect_items(&file, (uint32_t[]){1, 2, 3, 1, 2, 3, 1}, 7);
    }
}

static void big_endian_items_are_turned_round(void **state) {
    (void)state;
    input_file file;
    assert_int_equal(describe_npy(1, "'>u4'", "True", "(1, 3)", &file), WT_OK);
    expect_items(&file, (uint32_t[]){1 << 24, 2 << 24, 3 << 24, 1 << 24}, 4);
}

static void two_opaque_bytes_are_bf16(void **state) {
    (void)state;
    input_file file;
    assert_int_equal(describe_npy(1, "'<V2'", "False", "(6,)", &file), WT_OK);
    assert_int_equal(file.type, WT_BF16);
    assert_int_equal(describe_npy(1, "'|V4'", "False", "(3,)", &file), WT_BAD_ARGUMENT);
}

static void a_raw_file_must_hold_whole_items(void **state) {
    (void)state;
    input_file file;
    job *work;
    uint64_t count;
    save(ITEMS, sizeof ITEMS);
    assert_int_equal(input_describe(path, &file), WT_OK);
    expect_items(&file, (uint32_t[]){1, 2, 3}, 3);
    assert_int_equal(job_create(workload_named("reduce"), "op=sum type=f64", 64, 1, &work), WT_OK);
    assert_int_equal(input_count(&file, work, &count), WT_BAD_ARGUMENT);
    assert_non_null(strstr(wt_message(), "no whole number of 8-byte items"));
    job_destroy(work);
}

static void a_file_that_does_not_fit_says_why(void **state) {
    (void)state;
    static const char *const refusals[][4] = {
        {"'<c8'", "False", "(1,)", "neither integers nor floats"},
        {"'<f16'", "False", "(1,)", "neither integers nor floats"},
        {"[('a', '<i4')]", "False", "(3,)", "neither integers nor floats"},
        {"'<i4'", "False", "(4,)", "promises 16 bytes, and 12 follow"},
        {"'<i4'", "False", "(0,)", "no items"},
        {"'<i4'", "False", "(-3,)", "no sound shape"},
        {"'<i4'", "False", "(4294967296, 4294967296)", "no sound shape"},
        {"'<i2'", "True", "(2, 3)", "Fortran order"},
    };
    input_file file;
    for (size_t k = 0; k < sizeof refusals / sizeof *refusals; k++) {
        assert_int_equal(describe_npy(1, refusals[k][0], refusals[k][1], refusals[k][2], &file), WT_BAD_ARGUMENT);
        assert_non_null(strstr(wt_message(), refusals[k][3]));
    }
    assert_int_equal(input_describe("tests", &file), WT_BAD_ARGUMENT);
    assert_non_null(strstr(wt_message(), "not a plain file"));
}

static void a_damaged_header_is_refused_or_stays_inside_its_file(void **state) {
    (void)state;
    int with_type = 0, refused = 0;
    for (uint64_t seed = 0; seed < 10000; seed++) {
        char bytes[FILE_ROOM];
        size_t size = make_npy(bytes, 1 + (int)(seed % 3), "'<i2'", "False", "(2, 3)");
        size = seed % 7 ? mutate(bytes, size, seed) : seed % size;
        save(bytes, size);
        input_file file;
        if (input_describe(path, &file) != WT_OK) {
            assert_non_null(strstr(wt_message(), path));
            refused++;
            continue;
        }
        assert_in_range(file.bytes, 1, size);
        assert_in_range(file.start, 0, size - file.bytes);
        with_type += file.type != 0;
    }
    assert_true(with_type > 100 && refused > 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_version_gives_its_type_and_items),
        cmocka_unit_test(big_endian_items_are_turned_round),
        cmocka_unit_test(two_opaque_bytes_are_bf16),
        cmocka_unit_test(a_raw_file_must_hold_whole_items),
        cmocka_unit_test(a_file_that_does_not_fit_says_why),
        cmocka_unit_test(a_damaged_header_is_refused_or_stays_inside_its_file),
    };
    close(mkstemp(path));
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(path);
    return failures;
}
