/* Sets the GPU up, and compiles the kernels that a run will need before any is timed. */
#include "tune/bench/rig.h"

#include <cstring>
#include <set>

namespace {

void collect_one(compile_pool *pool) {
    free(pool_collect(pool).image.bytes);
}

/* A failure here is left for the call itself to meet and report. */
bool generate_for(const point &each, const wt_store *policies, const wt_device &device, wt_kernel &kernel) {
    const owned_job work = each.define();
    wt_problem problem;
    wt_choice choice;
    return job_problem(work.get(), &problem) == WT_OK &&
           wt_choose(policies, &device, &problem, nullptr, nullptr, &choice) == WT_OK &&
           wt_generate(&problem, &device, choice.policy, &kernel) == WT_OK;
}

} // namespace

rig::rig(const shared_options &shared) : options(shared.library) {
    check(use_gpu(shared.gpu));
    check(job_keep_locked_memory());
    check(wt_current_device(&device));
    check(wt_store_init(&store, &options));
    store_owner.reset(&store);
    clock = create_owned<decltype(clock)>(timer_open, &store);
    floor = create_owned<decltype(floor)>(floor_create, clock.get(), &store);
    proven = std::make_unique<fingerprints>(&store);
    options.stream = timer_stream(clock.get());
}

bool rig::gets_default(const job *work) const {
    wt_problem problem;
    wt_choice stored, untuned;
    return job_problem(work, &problem) == WT_OK &&
           wt_choose(&store, &device, &problem, nullptr, nullptr, &stored) == WT_OK &&
           wt_choose(nullptr, &device, &problem, nullptr, nullptr, &untuned) == WT_OK &&
           strcmp(stored.policy, untuned.policy) == 0;
}

void rig::compile(const point_list &points) {
    const auto pool = create_owned<owned<compile_pool, pool_destroy>>(pool_create, &options, 0);
    std::set<std::pair<uint64_t, uint64_t>> submitted;
    for (const point &each : points) {
        for (const implementation which : {WARPTUNE, DEFAULT}) {
            wt_kernel kernel{};
            const bool wanted = each.wants(which) || (which == WARPTUNE && each.wants(EARLY));
            if (!wanted || !generate_for(each, which == WARPTUNE ? &store : nullptr, device, kernel))
                continue;
            const owned<char, free> source(kernel.source);
            if (!submitted.emplace(kernel.hash.low, kernel.hash.high).second)
                continue;
            if (!pool_has_room(pool.get()))
                collect_one(pool.get());
            check(pool_submit(pool.get(), &kernel, device.arch, nullptr));
        }
    }
    while (pool_pending(pool.get()))
        collect_one(pool.get());
}
