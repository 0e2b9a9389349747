/* Every variant of every family shares scratch safely: with each other, across streams, and in graphs. */
#include "tests/support/programs.h"

enum { STREAMS = 8 };

static variant_sample variants[8 * MAX_VARIANTS];
static size_t variant_count;

static int set_up(void **state) {
    open_device(state);
    for (const workload *const *family = workloads; *family; family++)
        variant_count += sample_variants(*family, &test_device, 1, variants + variant_count);
    return 0;
}

/* The two calls have different data and no wait between them. A GPU gets every pair. The stand-in follows each variant
 * with itself and with about four others. */
static void any_variant_may_follow_any_other(void **state) {
    (void)state;
    job *first[LENGTH(variants)] = {0}, *second[LENGTH(variants)] = {0};
    for (size_t k = 0; k < variant_count; k++) {
        first[k] = upload_variant(&variants[k], usual_count(), 1);
        second[k] = upload_variant(&variants[k], usual_count() / 2, 2);
    }
    for (size_t a = 0; a < variant_count; a++)
        for (size_t b = 0; b < variant_count; b++) {
            if (!is_thorough() && a != b && job_random(seed_of("pairs"), a * variant_count + b) % variant_count >= 4)
                continue;
            assert_ok(call_variant(&variants[a], first[a], wt));
            assert_ok(call_variant(&variants[b], second[b], wt));
            verify_variant(&variants[a], first[a], "before another");
            verify_variant(&variants[b], second[b], variants[a].policy);
        }
    for (size_t k = 0; k < variant_count; k++) {
        job_destroy(first[k]);
        job_destroy(second[k]);
    }
}

static void one_handle_may_keep_eight_streams_busy(void **state) {
    (void)state;
    CUstream streams[STREAMS];
    for (int s = 0; s < STREAMS; s++)
        assert_ok(WT_CUDA(StreamCreateWithPriority, &streams[s], CU_STREAM_NON_BLOCKING, -(s % 4)));
    for (const variant_sample *variant = variants; variant < variants + variant_count; variant++) {
        job *jobs[STREAMS];
        for (int s = 0; s < STREAMS; s++)
            jobs[s] = upload_variant(variant, usual_count() * (is_thorough() ? 4 : 1) + (uint64_t)s, (uint64_t)s);
        for (int k = 0; k < STREAMS * (is_thorough() ? 20 : 1); k++) {
            assert_ok(wt_set_stream(wt, streams[k % STREAMS]));
            assert_ok(call_variant(variant, jobs[k % STREAMS], wt));
        }
        for (int s = 0; s < STREAMS; s++) {
            verify_variant(variant, jobs[s], "on eight streams");
            job_destroy(jobs[s]);
        }
    }
    assert_ok(wt_set_stream(wt, NULL));
    for (int s = 0; s < STREAMS; s++)
        assert_ok(WT_CUDA(StreamDestroy, streams[s]));
}

/* Gives `work` the inputs of `other` on the device, and its expected outputs. */
static void take_data(job *work, job *other) {
    uint64_t read, written;
    void *device[JOB_MAX_ARRAYS];
    assert_ok(job_traffic(other, &read, &written));
    assert_ok(job_traffic(work, &read, &written));
    job_device_arrays(work, 0, device);
    for (int slot = 0; slot < JOB_MAX_ARRAYS; slot++) {
        const job_array array = other->arrays[slot];
        assert_int_equal(array.length, work->arrays[slot].length);
        other->arrays[slot] = work->arrays[slot];
        work->arrays[slot] = array;
        if (array.role & JOB_INPUT)
            assert_ok(WT_CUDA(MemcpyHtoD, wt_address(device[slot]), array.data, array.length * array.item_size));
    }
    assert_ok(job_reset(work));
}

static bool have_one_shape(const job *a, const job *b) {
    for (int slot = 0; slot < JOB_MAX_ARRAYS; slot++)
        if (a->arrays[slot].length != b->arrays[slot].length)
            return false;
    return true;
}

/* It runs first, so each capture holds the variant's first call in the process. */
static void a_graph_replays_on_new_data_after_its_handle_and_other_graphs_are_gone(void **state) {
    (void)state;
    CUstream stream;
    assert_ok(WT_CUDA(StreamCreate, &stream, CU_STREAM_NON_BLOCKING));
    for (const variant_sample *variant = variants; variant < variants + variant_count; variant++) {
        job *work = upload_variant(variant, usual_count(), 1), *larger = upload_variant(variant, 2 * usual_count(), 2);
        wt_handle *handle;
        assert_ok(wt_create(&handle, &(wt_options){.stream = stream, .untuned = true}));
        CUgraphExec kept = capture_variant(variant, work, handle, stream);
        assert_ok(WT_CUDA(GraphExecDestroy, capture_variant(variant, larger, handle, stream)));
        assert_ok(wt_set_stream(handle, NULL));

        for (uint64_t round = 0; round < 3; round++) {
            job *next = NULL;
            assert_ok(job_create(variant->family, variant->spec, usual_count(), 3 + round, &next));
            if (have_one_shape(work, next))
                take_data(work, next);
            job_destroy(next);
            assert_ok(WT_CUDA(GraphLaunch, kept, stream));
            if (handle) {
                assert_ok(call_variant(variant, larger, handle));
                wt_destroy(handle);
                handle = NULL;
                verify_variant(variant, larger, "beside a graph");
            }
            verify_variant(variant, work, "in a graph");
        }
        assert_ok(WT_CUDA(GraphExecDestroy, kept));
        job_destroy(work);
        job_destroy(larger);
    }
    assert_ok(WT_CUDA(StreamDestroy, stream));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_graph_replays_on_new_data_after_its_handle_and_other_graphs_are_gone),
        cmocka_unit_test(any_variant_may_follow_any_other),
        cmocka_unit_test(one_handle_may_keep_eight_streams_busy),
    };
    return cmocka_run_group_tests(tests, set_up, close_device);
}
