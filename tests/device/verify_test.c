/* The check of a job's output finds one wrong byte, wherever it is in an output that is fetched in pieces. */
#include "runtime/cuda/device.h"
#include "runtime/cuda/driver.h"
#include "tune/workloads/job.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void flip(CUdeviceptr address) {
    unsigned char byte = 0;
    assert_int_equal(WT_CUDA(MemcpyDtoH, &byte, address, 1), WT_OK);
    byte ^= 1;
    assert_int_equal(WT_CUDA(MemcpyHtoD, address, &byte, 1), WT_OK);
}

/* In place of the call, which would be slow on the stand-in. */
static void write_expected(job *work, void *const *device) {
    uint64_t read = 0, written = 0;
    assert_int_equal(job_traffic(work, &read, &written), WT_OK);
    for (int slot = 0; slot < JOB_MAX_ARRAYS; slot++) {
        const job_array *array = &work->arrays[slot];
        if (array->role & JOB_OUTPUT)
            assert_int_equal(
                WT_CUDA(MemcpyHtoD, wt_address(device[slot]), array->expected, array->written * array->item_size),
                WT_OK);
    }
}

static void a_wrong_byte_is_found_in_a_large_output(void **state) {
    (void)state;
    job *work = NULL;
    void *device[JOB_MAX_ARRAYS];
    assert_int_equal(wt_use_device(0), WT_OK);
    assert_int_equal(job_create(workload_named("bits"), "gives=indices keep=50", 20000003, 1, &work), WT_OK);
    assert_int_equal(job_upload(work, 1), WT_OK);
    job_device_arrays(work, 0, device);
    write_expected(work, device);

    const job_array *out = work->arrays;
    while (!(out->role & JOB_OUTPUT) || out->length == 1) /* past the count */
        out++;
    const CUdeviceptr start = wt_address(device[out - work->arrays]);
    const uint64_t written = out->written * out->item_size, all = out->length * out->item_size;
    const uint64_t places[] = {0,       (1 << 20) - 1,       17 << 20, 32 << 20, written - 1,
                               written, written + (9 << 20), all - 1};
    for (size_t k = 0; k < sizeof places / sizeof *places; k++) {
        flip(start + places[k]);
        assert_int_equal(job_verify(work), JOB_WRONG);
        flip(start + places[k]);
    }
    assert_int_equal(job_verify(work), WT_OK);
    job_destroy(work);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_wrong_byte_is_found_in_a_large_output)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
