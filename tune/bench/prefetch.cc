#include "tune/bench/prefetch.h"

#include <algorithm>
#include <sys/resource.h>
#include <unistd.h>

namespace {

constexpr uint64_t LARGE_COUNT = uint64_t{1} << 26;
constexpr size_t POINTS_AHEAD = 2;
constexpr int KEPT_CORES = 2;    /* for the thread that times, and the driver's */
constexpr int NICENESS = 19;     /* the threads that move the current point's arrays come first */
constexpr int MEMORY_FACTOR = 4; /* the host must have so many times a job's footprint free */

owned_job prepared(owned_job work) {
    uint64_t read = 0, written = 0;
    check(job_fill(work.get()));
    check(job_traffic(work.get(), &read, &written));
    return work;
}

uint64_t free_host_bytes() {
    return static_cast<uint64_t>(sysconf(_SC_AVPHYS_PAGES)) * static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
}

} // namespace

void prefetcher::expect(const point_list &points) {
    for (const point &at : points)
        if (at.count >= LARGE_COUNT && usable_cores() > KEPT_CORES &&
            std::any_of(std::begin(implementations), std::end(implementations),
                        [&](implementation which) { return at.wants(which); }))
            large.push_back(&at);
}

void prefetcher::start(const point &at) {
    started[&at] = std::async(std::launch::async, [this, &at] {
        const std::lock_guard<std::mutex> turn(cores);
        keep_cores_free(KEPT_CORES);
        setpriority(PRIO_PROCESS, 0, NICENESS); /* on Linux, of this thread and of those that it starts */
        owned_job work = at.define();
        return job_footprint(work.get()) * MEMORY_FACTOR < free_host_bytes() ? prepared(std::move(work))
                                                                             : std::move(work);
    });
}

owned_job prefetcher::take(const point &at) {
    auto ahead = started.extract(&at);
    large.erase(std::remove(large.begin(), large.end(), &at), large.end());
    owned_job work = prepared(ahead ? ahead.mapped().get() : at.define());
    for (size_t k = 0; at.count >= LARGE_COUNT && k < std::min(POINTS_AHEAD, large.size()); k++)
        if (!started.count(large[k]))
            start(*large[k]);
    return work;
}

void prefetcher::settle() {
    for (const auto &each : started)
        each.second.wait();
}
