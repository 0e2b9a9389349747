/* Rows of a few items, whose vectors hold padding and other rows' items, in every form of the walk over rows. */
#include "tests/support/support.h"

static void check_rows(const char *family, const char *options) {
    static const int shapes[][2] = {{1, 1}, {3, 1}, {2, 11}, {3, 61}, {16, 16}, {32, 48}, {37, 2}};
    for (size_t k = 0; k < LENGTH(shapes); k++) {
        char spec[WT_RECORD_SIZE];
        snprintf(spec, sizeof spec, "%s rows=1 row_length=%d row_gap=%d offset=%zu", options, shapes[k][0],
                 shapes[k][1], k % 3 == 1 ? 0 : k);
        job *made = NULL;
        assert_ok(job_create(workload_named(family), spec, is_thorough() ? 1000003 : 30011, k, &made));
        assert_ok(job_upload(made, 1));
        if (job_check(made, wt) != WT_OK)
            fail_msg("%s: %s", spec, wt_message());
        job_destroy(made);
    }
}

static void a_histogram_counts_no_padding(void **state) {
    (void)state;
    check_rows("histogram", "type=u8 bins=256");
    check_rows("histogram", "type=u16 bins=300 channels=3 nullable=1");
}

static void a_reduce_passes_over_padding_and_nulls_alike(void **state) {
    (void)state;
    check_rows("reduce", "op=sum type=u8 out=u32 nullable=1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_histogram_counts_no_padding),
        cmocka_unit_test(a_reduce_passes_over_padding_and_nulls_alike),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
