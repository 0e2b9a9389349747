/* Tags in scratch come round again after 2^30 launches. These tests wind the count on, through the allocator. */
#include "tests/support/support.h"

enum { COUNT = 100000, FIRST_BOX = 32 };

static uint64_t *tagged;

static void *allocate(void *user, size_t bytes, void *stream) {
    (void)user, (void)stream;
    return tagged = to_device(NULL, bytes);
}

static void release(void *user, void *memory, size_t bytes, void *stream) {
    (void)user, (void)memory, (void)bytes, (void)stream;
}

static void set_word(size_t index, uint64_t word) {
    assert_ok(WT_CUDA(MemcpyHtoD, wt_address(tagged + index), &word, sizeof word));
}

static void with_a_sum(void (*test)(job *, wt_handle *)) {
    wt_handle *handle;
    job *sum = NULL;
    assert_ok(wt_create(&handle, &(wt_options){.untuned = true, .allocator = {allocate, release, NULL}}));
    assert_ok(job_create(workload_named("reduce"), "op=sum type=i32", COUNT, 1, &sum));
    assert_ok(job_upload(sum, 1));
    assert_ok(job_check(sum, handle));
    test(sum, handle);
    job_destroy(sum);
    wt_destroy(handle);
}

static void cross_the_wraps(job *sum, wt_handle *handle) {
    for (uint64_t wrap = 1ULL << 30; wrap <= 1ULL << 32; wrap *= 4) {
        set_word(0, (wrap - 2) << 32);
        for (int round = 0; round < 4; round++)
            assert_ok(job_check(sum, handle));
        assert_device_holds(tagged, uint64_t, (wrap + 2) << 32);
    }
}

static void calls_are_right_across_a_wrap(void **state) {
    (void)state;
    with_a_sum(cross_the_wraps);
}

static void sweep_two_words(job *sum, wt_handle *handle) {
    const size_t idle = 4000;
    set_word(idle, 5ULL << 32 | 77);
    set_word(0, (idle * 256 + 255) << 32);
    assert_ok(job_check(sum, handle));
    assert_device_holds(tagged + idle, uint64_t, 0);

    /* This sweep falls on a box that the launch itself fills. */
    set_word(0, (FIRST_BOX * 256ULL + 255) << 32);
    assert_ok(job_check(sum, handle));
}

static void an_old_word_is_blanked_before_its_tag_returns(void **state) {
    (void)state;
    with_a_sum(sweep_two_words);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_are_right_across_a_wrap),
        cmocka_unit_test(an_old_word_is_blanked_before_its_tag_returns),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
