/* Fails each call of the driver and NVRTC, and each allocation on the host, in turn. Every fault gets a process of its
 * own, so that it meets a first call, and so that LeakSanitizer checks its end. */
#include "tests/programs/allocations.h"
#include "tests/standin/control.h"
#include "tests/support/programs.h"

#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef enum { DRIVER_CALL, HOST_ALLOCATION, LUA_ALLOCATION } fault_kind;
enum { SURVIVED = 40, NOT_REACHED = 41 };

typedef struct scene {
    fault_kind kind;
    const variant_sample *variant; /* NULL for a process that has not opened the driver */
    bool captured, compiled;
} scene;

static const standin_controls *standin;
static char folder[] = "/tmp/warptune-faults-XXXXXX";
static sample_set set;
static job *work;
static CUstream stream;

#define REQUIRE(condition)                                                                                             \
    if (!(condition))                                                                                                  \
    fprintf(stderr, "line %d: not so that %s (%s)\n", __LINE__, #condition, wt_message()), _exit(1)

static void arm(fault_kind kind, long nth) {
    if (kind == DRIVER_CALL)
        standin->inject(NULL, nth, CUDA_ERROR_UNKNOWN);
    else
        fail_allocation(nth, kind == LUA_ALLOCATION);
}

/* A call can do nothing about these, which undo what it did, or only ask. An NVRTC that does not say what it is
 * makes way for the next. */
static bool may_go_unreported(const char *function) {
    return strstr(
        "cuCtxPopCurrent cuThreadExchangeStreamCaptureMode cuStreamDestroy cuDriverGetVersion cuCtxGetExecAffinity "
        "cuGraphCreate cuGraphAddKernelNode cuGraphKernelNodeSetAttribute cuGraphInstantiateWithFlags cuGraphDestroy nvrtcVersion nvrtcGetNumSupportedArchs nvrtcGetSupportedArchs",
        function);
}

/* Only a plan of several steps, or with buffers, can fail once it has launched a kernel. */
static bool may_follow_a_launch(const char *function) {
    return strstr(
        "cuLaunchKernelEx cuGraphLaunch cuGraphExecKernelNodeSetParams cuMemsetD8Async cuMemFreeAsync cuThreadExchangeStreamCaptureMode",
        function);
}

static wt_status call(const scene *in, wt_handle **handle) {
    const wt_options options = {.stream = stream, .cache = in->compiled ? "/dev/null/cache" : NULL};
    if (!*handle)
        WT_TRY(wt_create(handle, &options));
    if (in->variant)
        return call_variant(in->variant, work, *handle);
    return wt_reduce(*handle, &(wt_reduce_args){WT_I32, .out = wt_pointer(256), .op = WT_SUM, .prepare = true});
}

static void replay_capture(void) {
    CUgraph graph;
    CUgraphExec executable;
    REQUIRE(!wt_cuda.StreamEndCapture(stream, &graph) && !wt_cuda.GraphInstantiateWithFlags(&executable, graph, 0));
    REQUIRE(!wt_cuda.GraphLaunch(executable, stream));
    REQUIRE(!wt_cuda.GraphExecDestroy(executable) && !wt_cuda.GraphDestroy(graph));
}

/* The call has no current context, which is the longer way. */
static int suffer(const scene *in, long nth) {
    const standin_counts before = standin->counts();
    CUcontext context = NULL;
    wt_handle *handle = NULL;
    REQUIRE(!in->captured || !wt_cuda.StreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    REQUIRE(!in->variant || !wt_cuda.CtxPopCurrent(&context));
    arm(in->kind, nth);
    const wt_status status = call(in, &handle);
    const standin_counts after = standin->counts();
    const bool reached = failed_allocations || after.injected > before.injected;
    arm(in->kind, 0);

    if (status == WT_OK) {
        REQUIRE(!reached || in->kind != DRIVER_CALL || may_go_unreported(after.failed));
    } else {
        const char *message = wt_error(handle);
        REQUIRE(reached && strncmp(message, "wt_", 3) == 0);
        REQUIRE(after.launches == before.launches || (in->kind == DRIVER_CALL && may_follow_a_launch(after.failed)));
        if (in->kind != DRIVER_CALL) {
            REQUIRE(status == WT_OUT_OF_MEMORY && strstr(message, "memory"));
        } else {
            REQUIRE(strstr(message, *after.failed == 'c' ? after.failed : "NVRTC"));
        }
        REQUIRE(call(in, &handle) == WT_OK);
    }

    if (in->variant) {
        CUcontext left;
        REQUIRE(!wt_cuda.CtxGetCurrent(&left) && (!left || strcmp(after.failed, "cuCtxPopCurrent") == 0));
        REQUIRE(!wt_cuda.CtxSetCurrent(context));
        if (in->captured)
            replay_capture();
        REQUIRE(job_verify(work) == WT_OK);
    }
    wt_destroy(handle);
    const standin_counts end = standin->counts();
    REQUIRE(end.allocations == before.allocations && end.modules == before.modules + 1);
    REQUIRE(!in->captured || end.graphs == before.graphs); /* or else the plan keeps some */
    REQUIRE(end.streams == before.streams || strcmp(after.failed, "cuStreamDestroy") == 0);
    return reached ? SURVIVED : NOT_REACHED;
}

/* Lua makes thousands of allocations, all through one function, so those are sampled. */
static void fail_each(scene in) {
    long nth = 1;
    if (in.variant)
        work = upload_variant(in.variant, 20011, 1);
    for (int status = 0;; nth += 1 + (in.kind == LUA_ALLOCATION ? nth / 5 : 0)) {
        fflush(NULL);
        if (fork() == 0) {
            signal(SIGSEGV, SIG_DFL);
            exit(suffer(&in, nth));
        }
        assert_true(wait(&status) > 0);
        if (status == W_EXITCODE(NOT_REACHED, 0))
            break;
        if (status != W_EXITCODE(SURVIVED, 0))
            fail_msg("fault %ld in %s %s", nth, in.variant ? in.variant->family->name : "a new process",
                     in.variant ? in.variant->policy : "");
    }
    assert_true(nth > 8);
    job_destroy(work);
    work = NULL;
}

/* It runs first: a process that opens the driver, the primary context, NVRTC and Lua. */
static void faults_while_a_process_starts(void **state) {
    (void)state;
    fail_each((scene){DRIVER_CALL, .compiled = true});
    fail_each((scene){LUA_ALLOCATION, .compiled = true});
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

/* So that allocations are also made for stored policies and for the cache, the first case has an export. */
static void write_export(void) {
    const wt_problem problem = problem_of(set.variants->family->name, set.variants->spec);
    char policy[WT_RECORD_SIZE];
    assert_ok(wt_default_policy(&problem, &test_device, policy));
    FILE *file = fopen("export.json", "w");
    assert_non_null(file);
    fprintf(file,
            "{\"version\":1,\"devices\":[{\"name\":\"Another\",\"arch\":%d}],\"families\":{\"%s\":[{\"device\":0,"
            "\"problem\":\"%s\",\"policies\":[[20,\"%s\"]]}]}}",
            test_device.arch, problem.family, problem.text, policy);
    fclose(file);
}

static void faults_in_each_familys_first_call(void **state) {
    open_device(state);
    stream = create_stream();
    add_families(&set);
    write_export();
    for (size_t k = 0; k < set.count; k++) {
        fail_each((scene){DRIVER_CALL, .variant = &set.variants[k], .captured = k % 2 == 0});
        fail_each((scene){HOST_ALLOCATION, .variant = &set.variants[k], .captured = k % 2 == 0});
    }
}

/* The first kernel of this median leaves a count in the scratch for the second to clear. A gather counts there too. */
static void a_call_is_right_after_one_that_failed_between_its_steps(void **state) {
    (void)state;
    const variant_sample median = {workload_named("top"), "type=f32 rank_count=1 fractions=1 by=offsets length=600003",
                                   "passes blocks_per_sm=1"},
                         gather = {workload_named("gather"), "missing=1 strays=1", ""};
    job *failing = upload_variant(&median, 600003, 1), *next = upload_variant(&gather, 20011, 1);
    assert_ok(call_variant(&median, failing, wt));
    standin->inject("cuLaunchKernelEx", 2, CUDA_ERROR_UNKNOWN);
    assert_fails(call_variant(&median, failing, wt), WT_CUDA_ERROR, "cuLaunchKernelEx");
    assert_ok(call_variant(&gather, next, wt));
    verify_variant(&gather, next, "after a failed call");
    job_destroy(failing);
    job_destroy(next);
}

static void a_warm_call_allocates_nothing_on_the_host(void **state) {
    (void)state;
    upload_samples(&set, 20011, 1);
    assert_ok(call_samples(&set, wt));
    for (int in_lua = 0; in_lua < 2; in_lua++) {
        fail_allocation(1, in_lua);
        const wt_status status = call_samples(&set, wt);
        const long failed = failed_allocations;
        fail_allocation(0, false);
        assert_ok(status);
        assert_int_equal(failed, 0);
    }
    destroy_samples(&set);
}

/* What the driver would not free is lost, and that is all. */
static void faults_while_a_handle_is_destroyed_do_no_other_harm(void **state) {
    upload_samples(&set, 20011, 1);
    for (long nth = 1, injected = -1; injected != standin->counts().injected; nth++) {
        injected = standin->counts().injected;
        check_samples(&set, wt, "after a fault in wt_destroy");
        arm(DRIVER_CALL, nth);
        wt_destroy(wt);
        arm(DRIVER_CALL, 0);
        open_device(state);
    }
    destroy_samples(&set);
    close_device(state);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faults_while_a_process_starts),
        cmocka_unit_test(faults_in_each_familys_first_call),
        cmocka_unit_test(a_call_is_right_after_one_that_failed_between_its_steps),
        cmocka_unit_test(a_warm_call_allocates_nothing_on_the_host),
        cmocka_unit_test(faults_while_a_handle_is_destroyed_do_no_other_harm),
    };
    standin = standin_find();
    if (!standin || !mkdtemp(folder) || chdir(folder) != 0)
        return 2;
    setenv("WARPTUNE_DB", "tuning.db", 1);
    setenv("WARPTUNE_CACHE", "cache", 1);
    setenv("WARPTUNE_POLICY_PATH", "export.json", 1);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) || failures;
}
