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

/* A median whose standard error is within this fraction of it gets no further samples. */
constexpr double PRECISION = 0.003;
/* Nor does a call that is so much slower than another of its implementation, since the cell has the fastest. */
constexpr double BEATEN = 1.25;

/* A call this long is steady, and may stop at the least number of samples. */
constexpr double LONG_MICROSECONDS = 1000;
constexpr size_t LEAST_SAMPLES = 3;

struct sample_counts {
    size_t usual, most;
};

/* Short calls are the noisy ones, and a stream sample is a mean of many calls already. */
sample_counts samples_for(timer_mode mode, uint64_t bytes) {
    if (mode == TIMER_COLD)
        return bytes < LARGE_BYTES ? sample_counts{15, 41} : sample_counts{5, 11};
    return bytes < LARGE_BYTES ? sample_counts{3, 9} : sample_counts{3, 5};
}

bool wants_mode(const point &at, timer_mode mode) {
    return std::any_of(std::begin(at.cells[mode]), std::end(at.cells[mode]),
                       [](const cell &each) { return each.wanted; });
}

/* One that fails its check is left out, and the others go on. */
template <class... Arguments>
void enter(contender_map &contenders, fingerprints &proven, point &at, implementation which,
           const Arguments &...arguments) {
    try {
        auto made = std::make_unique<contender>(arguments...);
        if (const char *difference = made->verify(&proven))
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

contender_map checked_contenders(point &at, job *work, rig &bench, bool default_is_ours) {
    fingerprints &proven = *bench.proven;
    proven.right.clear();
    contender_map contenders;
    for (const implementation which : implementations) {
        if (!at.wants(which) || which == FLOOR || (which == DEFAULT && default_is_ours))
            continue;
        if (!is_peer(which)) {
            wt_options options = bench.options;
            options.untuned = which == DEFAULT;
            options.streams_outlive_work = which == EARLY;
            enter(contenders, proven, at, which, work, options);
            continue;
        }
        const baseline peer = baseline_for(work, which);
        enter(contenders, proven, at, which, work, peer, timer_stream(bench.clock.get()));
        for (const baseline::function &call : peer.alternatives)
            enter(contenders, proven, at, which, work, baseline{call, peer.inexact}, timer_stream(bench.clock.get()));
    }
    return contenders;
}

/* A peer's call that is far slower than another cannot be the best, and sampling it could take minutes. So it leaves
 * the contest, as does a call so long that one wall time is precise. Gives the least such time of each implementation.
 */
std::map<implementation, double> drop_outrun_peers(contender_map &contenders) {
    constexpr double FACTOR = 4, OWN_FACTOR = 1.5, MARGIN_MICROSECONDS = 100, HELD_UP_MICROSECONDS = 20000;
    constexpr double LONGEST_SAMPLED = 50000;
    std::map<const contender *, double> times;
    std::map<implementation, double> own_best, outrun;
    double best = INFINITY;
    for (auto &[which, each] : contenders) {
        if (!is_peer(which))
            continue;
        const double time = times[each.get()] = each->time_once();
        double &own = own_best.try_emplace(which, time).first->second;
        own = std::min(own, time);
        best = std::min(best, time);
    }
    for (auto at = contenders.begin(); at != contenders.end();) {
        double &time = times[at->second.get()];
        const double limit =
            std::min({FACTOR * best, OWN_FACTOR * own_best[at->first], LONGEST_SAMPLED}) + MARGIN_MICROSECONDS;
        if (time > limit && time < limit + HELD_UP_MICROSECONDS) /* the host may have been held up */
            time = std::min(time, at->second->time_once());
        if (time > limit) {
            double &least = outrun.try_emplace(at->first, time).first->second;
            least = std::min(least, time);
            at = contenders.erase(at);
        } else {
            ++at;
        }
    }
    return outrun;
}

struct entrant {
    implementation owner;
    timed subject;
    std::vector<double> samples = {};
    sample_summary summary = {};
};

/* Further samples join the earlier ones, so timing a cell again cannot pick its luckier figure. */
template <class Test>
void sample(point &at, timer_mode mode, timer *clock, std::vector<entrant> &entrants, size_t samples, Test is_due) {
    std::vector<entrant *> due;
    std::vector<timed> subjects;
    for (entrant &each : entrants) {
        if (is_due(each)) {
            due.push_back(&each);
            subjects.push_back(each.subject);
        }
    }
    std::vector<double> taken(due.size() * samples);
    check(timer_measure(clock, mode, subjects.data(), due.size(), samples, taken.data()));
    const double *next = taken.data();
    for (entrant *each : due) {
        each->samples.insert(each->samples.end(), next, next + samples);
        each->summary = summarise_samples(each->samples.data(), each->samples.size());
        next += samples;
    }
    for (const entrant &each : entrants)
        at.cells[mode][each.owner].time = each.summary;
    for (const entrant &each : entrants)
        if (auto &fastest = at.cells[mode][each.owner].time; fastest && each.summary.median < fastest->median)
            fastest = each.summary;
}

void time_mode(point &at, timer_mode mode, timer *clock, std::vector<entrant> &entrants) {
    const sample_counts counts = samples_for(mode, at.bytes);
    const auto may_lead = [&](const entrant &each) {
        return each.summary.median <= BEATEN * at.cells[mode][each.owner].time.value_or(each.summary).median;
    };
    const auto is_imprecise = [&](const entrant &each) {
        return may_lead(each) &&
               median_error(each.summary.spread, each.samples.size()) > PRECISION * each.summary.median;
    };
    sample(at, mode, clock, entrants, LEAST_SAMPLES, [](const entrant &) { return true; });
    sample(at, mode, clock, entrants, counts.usual - LEAST_SAMPLES,
           [&](const entrant &each) { return each.summary.median < LONG_MICROSECONDS || is_imprecise(each); });
    sample(at, mode, clock, entrants, counts.most - counts.usual, is_imprecise);
    if (at.loses(mode))
        sample(at, mode, clock, entrants, counts.most * RETIMING_FACTOR, may_lead);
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
    if (at.bytes < LARGE_BYTES && wants_mode(at, TIMER_STREAM))
        bench.jobs.settle();
    const std::map<implementation, double> outrun = drop_outrun_peers(contenders);
    for (const timer_mode mode : timer_modes) {
        for (auto [which, time] : outrun)
            if (at.cells[mode][which].wanted)
                at.cells[mode][which].time = summarise_samples(&time, 1);
        std::vector<entrant> entrants;
        for (auto &[which, each] : contenders)
            if (at.cells[mode][which].wanted)
                entrants.push_back({which, each->subject()});
        if (at.cells[mode][FLOOR].wanted)
            check(
                floor_fit(bench.floor.get(), mode, read, written, &entrants.emplace_back(entrant{FLOOR, {}}).subject));
        time_mode(at, mode, bench.clock.get(), entrants);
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
