/* Measures one point: one set of data, each implementation checked once, then all timed in turns in each mode. */
#include "tune/bench/contender.h"
#include "tune/bench/rig.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace {

/* A peer has one for each of its calls. */
using contender_map = std::multimap<implementation, std::unique_ptr<contender>>;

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
template <class... Arguments>
void enter(contender_map &contenders, point &at, implementation which, const Arguments &...arguments) {
    try {
        auto made = std::make_unique<contender>(arguments...);
        if (const char *difference = made->verify())
            at.inexact[which] = difference;
        contenders.emplace(which, std::move(made));
    } catch (const failure &error) {
        at.errors[which] = error.what();
    }
}

/* Then `default` would be the very same calls as `warptune`, and takes its times. */
bool has_default_policy(const point &at, job *work, const rig &bench) {
    for (const timer_mode mode : timer_modes)
        if (at.cells[mode][DEFAULT].wanted && !at.cells[mode][WARPTUNE].wanted)
            return false;
    return bench.gets_default(work);
}

contender_map checked_contenders(point &at, job *work, const rig &bench, bool default_is_ours) {
    contender_map contenders;
    for (const implementation which : implementations) {
        if (!at.wants(which) || which == FLOOR || (which == DEFAULT && default_is_ours))
            continue;
        if (!is_peer(which)) {
            wt_options options = bench.options;
            options.untuned = which == DEFAULT;
            options.streams_outlive_work = which == EARLY;
            enter(contenders, at, which, work, options);
            continue;
        }
        const baseline peer = baseline_for(work, which);
        enter(contenders, at, which, work, peer, timer_stream(bench.clock.get()));
        for (const baseline::function &call : peer.alternatives)
            enter(contenders, at, which, work, baseline{call, peer.inexact}, timer_stream(bench.clock.get()));
    }
    return contenders;
}

/* A peer's call that is far slower than another cannot be the best, and sampling it could take minutes. So it leaves
 * the contest. Gives the least such time of each implementation. */
std::map<implementation, double> drop_outrun_peers(contender_map &contenders) {
    constexpr double FACTOR = 4, MARGIN_MICROSECONDS = 100;
    std::map<const contender *, double> times;
    double best = INFINITY;
    for (auto &[which, each] : contenders)
        if (is_peer(which))
            best = std::min(best, times[each.get()] = each->time_once());
    std::map<implementation, double> outrun;
    for (auto at = contenders.begin(); at != contenders.end();) {
        double &time = times[at->second.get()];
        const auto is_outrun = [&] { return time > FACTOR * best + MARGIN_MICROSECONDS; };
        if (is_outrun()) /* the host may have been held up */
            time = std::min(time, at->second->time_once());
        if (is_outrun()) {
            double &least = outrun.try_emplace(at->first, time).first->second;
            least = std::min(least, time);
            at = contenders.erase(at);
        } else {
            ++at;
        }
    }
    return outrun;
}

/* Further samples join the earlier ones, so timing a cell again cannot pick its luckier figure. */
void time_mode(point &at, timer_mode mode, timer *clock, const std::vector<implementation> &owners,
               const std::vector<timed> &subjects) {
    std::vector<std::vector<double>> all_samples(subjects.size());
    const auto take = [&](size_t samples) {
        std::vector<double> taken(subjects.size() * samples);
        check(timer_measure(clock, mode, subjects.data(), subjects.size(), samples, taken.data()));
        for (const implementation which : owners)
            at.cells[mode][which].time.reset();
        const double *next = taken.data();
        for (size_t k = 0; k < subjects.size(); k++, next += samples) {
            std::vector<double> &own = all_samples[k];
            own.insert(own.end(), next, next + samples);
            const sample_summary summary = summarise_samples(own.data(), own.size());
            std::optional<sample_summary> &fastest = at.cells[mode][owners[k]].time;
            if (!fastest || summary.median < fastest->median)
                fastest = summary;
        }
    };
    take(samples_for(mode, at.bytes));
    if (at.loses(mode))
        take(samples_for(mode, at.bytes) * RETIMING_FACTOR);
}

void measure_point(point &at, rig &bench) {
    const owned_job work = bench.jobs.take(at);
    uint64_t read = 0, written = 0;
    check(job_traffic(work.get(), &read, &written));
    at.bytes = read + written;
    at.input_bytes = work->arrays[0].length * work->arrays[0].item_size;
    check(job_upload(work.get(), wants_mode(at, TIMER_STREAM) ? timer_copies(bench.clock.get(), read) : 1));

    const bool default_is_ours = has_default_policy(at, work.get(), bench);
    contender_map contenders = checked_contenders(at, work.get(), bench, default_is_ours);
    if (default_is_ours)
        at.errors[DEFAULT] = at.errors[WARPTUNE];
    if (const auto ours = contenders.find(WARPTUNE); ours != contenders.end()) {
        at.scratch_bytes = wt_scratch_bytes(ours->second->handle.get());
        at.policy = wt_policy(ours->second->handle.get());
    }
    if (at.bytes < LARGE_BYTES)
        bench.jobs.settle();
    const std::map<implementation, double> outrun = drop_outrun_peers(contenders);
    for (const timer_mode mode : timer_modes) {
        for (auto [which, time] : outrun)
            if (at.cells[mode][which].wanted)
                at.cells[mode][which].time = summarise_samples(&time, 1);
        std::vector<implementation> owners;
        std::vector<timed> subjects;
        for (auto &[which, each] : contenders) {
            if (at.cells[mode][which].wanted) {
                owners.push_back(which);
                subjects.push_back(each->subject());
            }
        }
        if (at.cells[mode][FLOOR].wanted) {
            owners.push_back(FLOOR);
            check(floor_fit(bench.floor.get(), mode, read, written, &subjects.emplace_back()));
        }
        time_mode(at, mode, bench.clock.get(), owners, subjects);
        if (default_is_ours && at.cells[mode][DEFAULT].wanted)
            at.cells[mode][DEFAULT].time = at.cells[mode][WARPTUNE].time;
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
