/* A reduce by offsets whose lengths lie around each limit at which a segment passes from a team to a warp, a block or
 * the grid, and one whose lengths are even in all places or in most. */
#include "tests/support/support.h"

#include <sys/param.h>

enum { MOST_SEGMENTS = 1 << 15, MOST_ITEMS = 1 << 20, TRIALS = 40, EVEN_TRIALS = 24 };

/* This seed gives the stand-in's few blocks more long segments than their queues hold. */
enum { CROWDED = 0 };

/* Each stretch has up to 1024 segments of about one length, which is none, or a power of two up to 2^16. */
static uint64_t draw_offsets(uint64_t seed, uint32_t items, uint32_t *offsets) {
    uint64_t segments = 0, turn = 0;
    offsets[0] = seed % 3 < 2 ? 0 : job_random(seed, turn++) % (items / 2);
    while (segments < MOST_SEGMENTS && offsets[segments] < items) {
        const uint64_t usual = seed == CROWDED ? 512 : (1U << job_random(seed, turn++) % 18) / 2,
                       spread = seed % 2 ? 1 : usual;
        uint64_t run = 1 + job_random(seed, turn++) % MIN(1024, 1 + items / (3 * usual + 1));
        for (; run && segments < MOST_SEGMENTS; run--, segments++) {
            const uint64_t length = usual ? usual - spread + job_random(seed, turn++) % (2 * spread + 1) : 0;
            offsets[segments + 1] = MIN(offsets[segments] + length, items);
        }
    }
    return segments - (seed % 5 == 0);
}

/* Segments of one length, around each limit of the path for those. Some seeds then move a few offsets, or make one
 * segment of several, which a sample of the offsets mostly misses. */
static uint64_t draw_even_offsets(uint64_t seed, uint32_t *items, uint32_t *offsets) {
    static const uint32_t lengths[] = {1, 2, 3, 4, 7, 8, 9, 12, 16, 20, 64, 100, 255, 257, 512, 516};
    const uint32_t length = lengths[job_random(seed, 0) % LENGTH(lengths)];
    const uint32_t most =
        is_thorough() ? MIN(MOST_SEGMENTS, MOST_ITEMS / 2 / length) : MOST_SEGMENTS / (4 + length / 2);
    const uint64_t segments = MAX(job_random(seed, 1) % most, 1);
    for (uint64_t k = 0; k <= segments; k++)
        offsets[k] = k * length;
    *items = offsets[segments];
    for (uint64_t change = 0; change < seed % 3; change++) {
        const uint64_t at = (uint64_t)(job_uniform(seed, 2 + change) * (double)segments),
                       merged = seed % 2 ? 0 : at % 300;
        for (uint64_t k = at - merged; k <= at; k++)
            offsets[k] = offsets[at + 1];
    }
    return segments;
}

static uint32_t *device_offsets, *out;

static void check_shape(const char *policy, uint64_t seed, bool is_even, const uint32_t *in, const uint32_t *totals) {
    static uint32_t offsets[MOST_SEGMENTS + 1], found[MOST_SEGMENTS];
    const uint32_t skipped = is_even && seed % 5 ? 0 : seed % 4;
    uint32_t items = (MOST_ITEMS >> seed % 7) - 4 - seed / 4 % 4;
    const uint64_t segments = is_even ? draw_even_offsets(seed, &items, offsets) : draw_offsets(seed, items, offsets);
    const wt_segments cut = {device_offsets, WT_U32, .count = segments};
    assert_ok(WT_CUDA(MemcpyHtoD, wt_address(device_offsets), offsets, sizeof offsets));
    assert_ok(WT_CUDA(MemsetD8Async, wt_address(out), 0, sizeof found, NULL));
    wt_pin_policy(wt, policy);
    assert_ok(wt_reduce_segments(
        wt, &(wt_reduce_segments_args){WT_U32, in + skipped, items, out, WT_SUM, .init = wt_int(1), .segments = cut}));
    wt_pin_policy(wt, NULL);
    from_device(found, out, sizeof found);
    for (uint64_t k = 0; k < segments; k++)
        if (found[k] != 1 + totals[skipped + offsets[k + 1]] - totals[skipped + offsets[k]])
            fail_msg("%s, seed %llu: segment %llu is wrong", policy, (unsigned long long)seed, (unsigned long long)k);
}

static void every_item_reaches_its_own_segment_once(void **state) {
    (void)state;
    static uint32_t items[MOST_ITEMS], totals[MOST_ITEMS + 1];
    for (uint64_t k = 0; k < MOST_ITEMS; k++) {
        items[k] = (uint32_t)job_random(1, k);
        totals[k + 1] = totals[k] + items[k];
    }
    const uint32_t *in = to_device(items, sizeof items);
    device_offsets = to_device(NULL, (MOST_SEGMENTS + 1) * sizeof *device_offsets);
    out = to_device(NULL, MOST_SEGMENTS * sizeof *out);
    const wt_problem problem = problem_of("segments", "op=sum type=u32 marks=u32");
    policy_list list;
    sample_policies(&problem, &test_device, is_thorough() ? EACH_VALUE : EACH_VARIANT, 1, &list);
    for (size_t k = 0; k < list.count; k++)
        for (uint64_t trial = 0; trial < TRIALS + EVEN_TRIALS; trial++)
            check_shape(list.policies[k], job_random(k, trial) >> 32, trial >= TRIALS, in, totals);
    check_shape("ranges blocks_per_sm=1 threads=256 vectors=1", CROWDED, false, in, totals);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_item_reaches_its_own_segment_once)};
    return cmocka_run_group_tests(tests, open_device, close_device);
}
