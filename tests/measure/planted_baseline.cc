/* Stands where CUB does in the benchmark's test, since CUB needs a real GPU. PLANTED says how it behaves. */
#include "tune/bench/library.h"

#include <cstdlib>

namespace {

baseline make(job *work) {
    const char *given = getenv("PLANTED");
    const std::string planted = given ? given : "";
    const std::shared_ptr<wt_handle> handle = create_handle({});
    const auto call = [=](baseline_args &args) {
        if (!args.scratch || !planted.empty())
            return cudaSuccess;
        wt_set_stream(handle.get(), args.stream);
        return work->family->call(work, handle.get(), args.arrays) == WT_OK ? cudaSuccess : cudaErrorUnknown;
    };
    return {call, planted == "inexact" ? "it writes nothing" : nullptr};
}

std::string draw(dice &random, uint64_t &) {
    return "type=u8 op=" + random.pick({"max", "no_such_operator"});
}

const family_baselines registered("reduce", 100203, make, nullptr, draw);

} // namespace
