#include "tests/support/support.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

uint64_t seed_of(const char *text) {
    const char *chosen = getenv("TEST_SEED");
    return wt_hash_more(wt_hash_more((wt_hash){0}, chosen), text).low;
}

void check_count(const char *family, const char *spec, const char *policy, uint64_t count, uint64_t seed) {
    job *made = NULL;
    assert_ok(job_create(workload_named(family), spec, count, seed, &made));
    assert_ok(job_upload(made, 1));
    wt_pin_policy(wt, policy);
    const wt_status status = job_check(made, wt);
    wt_pin_policy(wt, NULL);
    job_destroy(made);
    if (status != WT_OK)
        fail_msg("%s %s, %" PRIu64 " items, seed %" PRIu64 ", policy %s: %s", family, spec, count, seed,
                 policy ?: "default", wt_message());
}

bool is_in_shard(void) {
    static long turn;
    char *rest = getenv("TEST_SHARD");
    if (!rest)
        return true;
    const long shard = strtol(rest, &rest, 10), shards = *rest == '/' ? strtol(rest + 1, NULL, 10) : 0;
    assert_in_range(shard, 1, shards);
    return turn++ % shards == shard - 1;
}

/* Large structs have fewer, since their data and their reference are slow to make. */
static uint64_t most_items(const char *family, const char *spec) {
    job *made = NULL;
    assert_ok(job_create(workload_named(family), spec, 1, 1, &made));
    uint64_t most = is_thorough() ? 3000017 : 150001;
    for (const job_array *array = made->arrays; array < made->arrays + JOB_MAX_ARRAYS; array++)
        if (array->item_size > 128)
            most = MIN(most, (48 << 20) / array->item_size);
    job_destroy(made);
    return most;
}

void check_policy(const char *family, const char *spec, const char *policy) {
    if (!is_in_shard())
        return;
    const wt_problem problem = problem_of(family, spec);
    char usual[WT_RECORD_SIZE];
    if (!policy) {
        assert_ok(wt_default_policy(&problem, &test_device, usual));
        policy = usual;
    }
    wt_kernel kernel;
    assert_ok(wt_generate(&problem, &test_device, policy, &kernel));
    free(kernel.source);

    uint64_t counts[JOB_MAX_COUNTS];
    const size_t count = job_awkward_counts(&kernel.geometry, most_items(family, spec), counts);
    /* A launch under compute-sanitizer is slow. The greatest count comes last. */
    const size_t step = getenv("TEST_QUICK") ? 3 : 1;
    for (size_t k = (count - 1) % step; k < count; k += step) {
        const uint64_t seed = job_random(seed_of(policy), k);
        char offset_spec[2 * WT_RECORD_SIZE];
        snprintf(offset_spec, sizeof offset_spec, "offset=%d %s", seed % 3 ? (int)(seed >> 60) : 0, spec);

        /* An offset can change a struct's problem, and so its space. Then the aligned case serves. */
        const wt_problem moved = problem_of(family, offset_spec);
        const bool same = strcmp(moved.text, problem.text) == 0;
        check_count(family, same ? offset_spec : spec, policy, counts[k], seed);
    }
}

static void check_sample(const char *family, const char *spec, coverage wanted, bool just_one) {
    const wt_problem problem = problem_of(family, spec);
    policy_list list;
    sample_policies(&problem, &test_device, wanted, seed_of(spec), &list);
    for (size_t k = 0; k < list.count; k++)
        if (!just_one || k == seed_of(spec) % list.count)
            check_policy(family, spec, list.policies[k]);
}

#define FORMAT_SPEC(text, format)                                                                                      \
    char text[WT_RECORD_SIZE];                                                                                         \
    va_list arguments;                                                                                                 \
    va_start(arguments, format);                                                                                       \
    vsnprintf(text, sizeof(text), format, arguments);                                                                  \
    va_end(arguments)

void sweep(const char *family, coverage wanted, const char *spec, ...) {
    FORMAT_SPEC(text, spec);
    check_sample(family, text, wanted, false);
}

void spot_check(const char *family, const char *spec, ...) {
    FORMAT_SPEC(text, spec);
    check_sample(family, text, EACH_VARIANT, !is_thorough());
}
