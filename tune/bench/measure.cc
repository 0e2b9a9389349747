/* Measures one point: one set of data, each implementation checked once, then all timed in turns in each mode. */
#include "tune/bench/contender.h"
#include "tune/bench/rig.h"

#include <algorithm>
#include <map>
#include <utility>

namespace {

using contender_map = std::map<implementation, contender>;

constexpr uint64_t LARGE_BYTES = uint64_t{1} << 27;
constexpr size_t RETIMING_FACTOR = 3;

/* Short calls are the noisy ones, and a stream sample is a mean of many calls already. */
size_t samples_for(timer_mode mode, uint64_t bytes) {
    if (mode == TIMER_COLD)
        return bytes < LARGE_BYTES ? 41 : 11;
    return bytes < LARGE_BYTES ? 9 : 5;
}

bool wants_mode(const point &at, timer_mode mode) {
    return std::any_of(std::begin(at.cells[mode]), std::end(at.cells[mode]),
                       [](const cell &each) { return each.wanted; });
}

/* One that fails its check is left out, and the others go on. */
contender_map checked_contenders(point &at, job *work, const wt_options &options) {
    contender_map contenders;
    for (const implementation which : {WARPTUNE, DEFAULT, CUB, CUB_COMPOSED}) {
        try {
            if (at.wants(which))
                at.inexact[which] = contenders.try_emplace(which, work, which, options).first->second.verify();
        } catch (const failure &error) {
            at.errors[which] = error.what();
            contenders.erase(which);
        }
    }
    return contenders;
}

/* Further samples join the earlier ones, so timing a cell again cannot pick its luckier figure. */
void time_mode(point &at, timer_mode mode, timer *clock, const std::map<implementation, timed> &entries) {
    std::vector<timed> subjects;
    subjects.reserve(entries.size());
    for (const auto &entry : entries)
        subjects.push_back(entry.second);

    std::vector<double> all_samples[IMPLEMENTATION_COUNT];
    const auto take = [&](size_t samples) {
        std::vector<double> taken(subjects.size() * samples);
        check(timer_measure(clock, mode, subjects.data(), subjects.size(), samples, taken.data()));
        const double *next = taken.data();
        for (const auto &entry : entries) {
            std::vector<double> &own = all_samples[entry.first];
            own.insert(own.end(), next, next + samples);
            next += samples;
            at.cells[mode][entry.first].time = summarise_samples(own.data(), own.size());
        }
    };
    take(samples_for(mode, at.bytes));
    if (at.loses(mode, CUB) || at.loses(mode, CUB_COMPOSED))
        take(samples_for(mode, at.bytes) * RETIMING_FACTOR);
}

void measure_point(point &at, rig &bench) {
    const owned_job work = at.define();
    uint64_t read = 0, written = 0;
    check(job_fill(work.get()));
    check(job_traffic(work.get(), &read, &written));
    at.bytes = read + written;
    at.input_bytes = work->arrays[0].length * work->arrays[0].item_size;
    check(job_upload(work.get(), wants_mode(at, TIMER_STREAM) ? timer_copies(bench.clock.get(), read) : 1));

    contender_map contenders = checked_contenders(at, work.get(), bench.options);
    if (const auto ours = contenders.find(WARPTUNE); ours != contenders.end()) {
        at.scratch_bytes = wt_scratch_bytes(ours->second.handle.get());
        at.policy = wt_policy(ours->second.handle.get());
    }
    for (const timer_mode mode : timer_modes) {
        std::map<implementation, timed> entries;
        for (auto &[which, each] : contenders)
            if (at.cells[mode][which].wanted)
                entries[which] = each.subject();
        if (at.cells[mode][FLOOR].wanted)
            check(floor_fit(bench.floor.get(), mode, read, written, &entries[FLOOR]));
        time_mode(at, mode, bench.clock.get(), entries);
    }
}

} // namespace

void rig::measure(point &at) {
    if (std::exchange(at.measured, true))
        return;
    try {
        measure_point(at, *this);
    } catch (const failure &error) {
        for (const implementation which : implementations)
            if (at.wants(which) && at.errors[which].empty())
                at.errors[which] = error.what();
    }
}
