/* Stands where CUB does in the benchmark's test, since CUB needs a real GPU. PLANTED says how it behaves. */
#include "tune/bench/library.h"

#include <csignal>
#include <cstdlib>
#include <utility>

namespace {

bool is_planted(const std::string &behaviour) {
    const char *given = getenv("PLANTED");
    return given && given == behaviour;
}

/* Does the job `times` over, with warptune. */
baseline::function repeating(job *work, int times) {
    const std::shared_ptr<wt_handle> handle = create_handle({});
    return [=](baseline_args &args) {
        static const uint64_t first_count = work->count;
        if (is_planted("stopped") && work->count != first_count)
            raise(SIGKILL);
        wt_set_stream(handle.get(), args.stream);
        for (int k = 0; args.scratch && k < times; k++)
            if (work->family->call(work, handle.get(), args.arrays) != WT_OK)
                return cudaErrorUnknown;
        return cudaSuccess;
    };
}

baseline make(job *work) {
    baseline made;
    made.inexact = is_planted("inexact") ? "it writes nothing" : nullptr;
    made.call = repeating(work, made.inexact || is_planted("wrong") ? 0 : is_planted("idle") ? 3 : 1);
    if (is_planted("wrong alternative"))
        made.alternatives = {repeating(work, 0)};
    return made;
}

/* The second of its three calls works only when it is checked, and so is by far the fastest of all. */
baseline compose(job *work) {
    if (!is_planted("idle"))
        return {};
    const auto idle = [once = repeating(work, 1), checked = false](baseline_args &args) mutable {
        if (!args.scratch || !std::exchange(checked, true))
            return once(args);
        puts("an idle sample");
        return cudaSuccess;
    };
    baseline made;
    made.call = repeating(work, 3);
    made.alternatives = {idle, made.call};
    return made;
}

std::string draw(dice &random, uint64_t &) {
    return "type=u8 op=" + random.pick({"max", "no_such_operator"});
}

/* Its second call is right but for one byte in the middle of its result. */
baseline make_scan(job *work) {
    baseline made;
    made.call = repeating(work, 1);
    made.alternatives = {[right = made.call, work](baseline_args &args) {
        const cudaError_t status = right(args);
        if (args.scratch)
            wt_cuda.MemsetD8Async(wt_address(args.array<char>(1) + work->count / 2),
                                  ~static_cast<char *>(work->arrays[1].expected)[work->count / 2], 1, args.stream);
        return status;
    }};
    return made;
}

const family_baselines registered("reduce", 100203, make, compose, draw), of_scan("scan", 100203, make_scan);

} // namespace
