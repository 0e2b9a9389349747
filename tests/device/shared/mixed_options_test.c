/* Every call, with all its options drawn together, against the CPU references. Each kernel is run several times, with
 * other counts, offsets and data, directly and from a graph. TEST_SEED draws others. */
#include "tests/support/draws.h"
#include "tests/support/programs.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { RUNS = 10, TRIES = 40 };

static CUstream stream;

/* One kernel, and what a run must share with the first to be served by it. */
typedef struct trial {
    const drawn_call *call;
    uint64_t seed;
    wt_problem problem;
    char policy[WT_RECORD_SIZE]; /* "" leaves the choice to the library */
    uint64_t most_items, counts[JOB_MAX_COUNTS];
    size_t count_count;
} trial;

static job *draw_job(const trial *of, draw *drawn, uint64_t count) {
    snprintf(drawn->spec, sizeof drawn->spec, "scatter=%" PRIu64, below(&drawn->run, 1000000));
    of->call->draw(drawn);
    job *made = NULL;
    if (job_create(workload_named(of->call->family), drawn->spec, count, below(&drawn->run, 1000000), &made) != WT_OK)
        fail_msg("%s: %s", drawn->spec, wt_message());
    return made;
}

/* The library's own choice, the default for some other size, or any policy. */
static void draw_policy(trial *of, dice *from) {
    const uint64_t way = below(from, 4);
    wt_problem sized = of->problem;
    if (way == 1)
        sized.size_class = WT_LEAST_SIZE_CLASS + (int)below(from, WT_GREATEST_SIZE_CLASS - WT_LEAST_SIZE_CLASS + 1);
    assert_ok(wt_default_policy(&sized, &test_device, of->policy));
    if (way > 1) {
        policy_list list;
        sample_policies(&of->problem, &test_device, EACH_VARIANT, of->seed, &list);
        memcpy(of->policy, list.policies[below(from, list.count)], sizeof of->policy);
    }

    wt_kernel kernel;
    assert_ok(wt_generate(&of->problem, &test_device, of->policy, &kernel));
    free(kernel.source);
    of->count_count = job_awkward_counts(&kernel.geometry, of->most_items, of->counts);
    if (way == 0)
        *of->policy = '\0';
}

static void check_run(const trial *of, const draw *drawn, job *work, bool in_graph) {
    variant_sample variant = {work->family, drawn->spec, ""};
    memcpy(variant.policy, of->policy, sizeof variant.policy);
    char when[128];
    snprintf(when, sizeof when, "%" PRIu64 " items, seed %" PRIu64 "%s", work->count, work->seed,
             in_graph ? ", in a graph" : "");
    /* A sanitizer's finding ends the process, and the last line then says which call it was in. */
    print_message("%s %s, %s, %s\n", of->call->name, drawn->spec, when, *of->policy ? of->policy : "default");
    fflush(stdout);

    assert_ok(job_upload(work, 1));
    if (!in_graph) {
        assert_ok(call_variant(&variant, work, wt));
        verify_variant(&variant, work, when);
        return;
    }
    CUgraphExec graph = capture_variant(&variant, work, wt, stream);
    for (int replay = 0; replay < 2; replay++) {
        assert_ok(WT_CUDA(GraphLaunch, graph, stream));
        verify_variant(&variant, work, when);
    }
    assert_ok(WT_CUDA(GraphExecDestroy, graph));
}

/* Offsets and counts can change a problem, so a run is drawn again until it needs no new kernel. */
static void check_another_run(const trial *of, dice *from) {
    for (bool same = false, tries_left = true; !same && tries_left; tries_left = from->throws < 4ULL * RUNS * TRIES) {
        draw drawn = {.shape = {of->seed}, .run = {below(from, UINT64_MAX)}};
        const uint64_t count =
            below(from, 2) ? of->counts[below(from, of->count_count)] : any_scale(&drawn.run, of->most_items);
        job *work = draw_job(of, &drawn, count);
        wt_problem problem;
        assert_ok(job_problem(work, &problem));
        same = strcmp(problem.text, of->problem.text) == 0 &&
               (*of->policy || problem.size_class == of->problem.size_class);
        if (same)
            check_run(of, &drawn, work, below(from, 4) == 0);
        job_destroy(work);
    }
}

static void check_kernel(const drawn_call *call, uint64_t seed) {
    trial of = {.call = call, .seed = seed};
    dice from = {.seed = ~seed};
    draw drawn = {.shape = {seed}, .run = {seed + 1}};
    job *work = draw_job(&of, &drawn, 1000);
    const uint64_t most_bytes = !is_thorough() ? 1 << 20 : below(&from, 8) ? 4 << 20 : 64 << 20;
    of.most_items = most_bytes / MAX(job_footprint(work) / 1000, 12);
    job_destroy(work);

    drawn = (draw){.shape = {seed}, .run = {seed + 1}};
    work = draw_job(&of, &drawn, of.most_items - below(&from, of.most_items) / any_scale(&from, 4));
    assert_ok(job_problem(work, &of.problem));
    draw_policy(&of, &from);
    check_run(&of, &drawn, work, below(&from, 4) == 0);
    for (int run = 1; run < RUNS; run++)
        check_another_run(&of, &from);
    job_destroy(work);
}

static void call_agrees_with_its_reference(void **state) {
    const drawn_call *call = *state;
    /* The stand-in gets more kernels, since their runs are short there. */
    const int halves = is_thorough() ? 3 : getenv("TEST_QUICK") ? 2 : 6;
    for (int k = 0; k < (call->weight * halves + 1) / 2; k++)
        if (is_in_shard())
            check_kernel(call, job_random(seed_of(call->name), (uint64_t)k));
}

static int set_up(void **state) {
    open_device(state);
    stream = create_stream();
    assert_ok(wt_set_stream(wt, stream));
    return 0;
}

static int tear_down(void **state) {
    close_device(state);
    assert_ok(WT_CUDA(StreamDestroy, stream));
    return 0;
}

/* An argument, such as wt_select, picks the calls by their name. */
int main(int argc, char **argv) {
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    struct CMUnitTest tests[2 * MAX_WORKLOADS];
    size_t count = 0;
    for (const drawn_call *const *family = family_draws; *family; family++)
        for (const drawn_call *call = *family; call->name; call++)
            tests[count++] =
                (struct CMUnitTest){call->name, call_agrees_with_its_reference, .initial_state = (void *)call};
    return _cmocka_run_group_tests("tests", tests, count, set_up, tear_down);
}
