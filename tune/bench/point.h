/* A point: one case at one count, with the cells that are wanted of it and what they came to. */
#pragma once

#include "tune/bench/library.h"

#include <deque>
#include <optional>
#include <vector>

inline constexpr timer_mode timer_modes[] = {TIMER_COLD, TIMER_STREAM};
/* Those that this program times. */
inline constexpr implementation implementations[] = {WARPTUNE, EARLY, DEFAULT, CUB, CUB_COMPOSED, FLOOR};

inline bool is_peer(implementation which) {
    return implementation_facts[which].is_peer;
}
inline const char *name_of(implementation which) {
    return implementation_facts[which].name;
}

struct cell {
    bool wanted = false;
    std::optional<sample_summary> time;
};

struct point {
    const workload *family;
    std::string name, spec;
    uint64_t count, seed;
    bool unscored = false;

    cell cells[TIMER_MODE_COUNT][IMPLEMENTATION_COUNT] = {};
    bool scratch_wanted = false;

    bool measured = false;
    uint64_t bytes = 0, input_bytes = 0, scratch_bytes = 0;
    std::string policy = {};
    std::string errors[IMPLEMENTATION_COUNT] = {};
    const char *inexact[IMPLEMENTATION_COUNT] = {}; /* why, where its result did differ */

    std::string case_name() const {
        return std::string(family->name) + "/" + name;
    }
    std::string cell_name(timer_mode mode, implementation which) const {
        return case_name() + "/" + timer_mode_names[mode] + "/" + name_of(which) + "/" + std::to_string(count);
    }
    bool wants(implementation which) const {
        return cells[TIMER_COLD][which].wanted || cells[TIMER_STREAM][which].wanted ||
               (which == WARPTUNE && scratch_wanted);
    }
    owned_job define() const {
        return create_owned<owned_job>(job_create, family, spec.c_str(), count, seed);
    }

    /* How many times faster `ours` is than `theirs`, if both were timed. */
    std::optional<double> speedup(timer_mode mode, implementation ours, implementation theirs) const {
        const auto &our_time = cells[mode][ours].time, &their_time = cells[mode][theirs].time;
        return our_time && their_time ? std::optional(their_time->median / our_time->median) : std::nullopt;
    }
    /* If no peer was timed, it is one with no time. */
    implementation best_peer(timer_mode mode) const {
        implementation best = CUB;
        for (const implementation which : implementations)
            if (is_peer(which) && cells[mode][which].time && speedup(mode, which, best).value_or(2) > 1)
                best = which;
        return best;
    }
    std::optional<double> score(timer_mode mode, implementation ours = WARPTUNE) const {
        return speedup(mode, ours, best_peer(mode));
    }
    bool loses(timer_mode mode) const {
        const auto &ours = cells[mode][WARPTUNE].time, &peer = cells[mode][best_peer(mode)].time;
        return ours && peer && is_loss(ours->median, peer->median);
    }
};

/* Benchmarks keep references to points, which a deque leaves valid as it grows. */
using point_list = std::deque<point>;

/* The CUB or CUB_COMPOSED baseline of a job. Its call is empty if there is none. */
baseline baseline_for(job *, implementation);

/* "3.0.1", or "" if no family's baselines are linked. */
std::string cub_version();

/* Every family's cases at each count. */
point_list matrix_points(const std::vector<uint64_t> &counts);

/* Cases that nobody tuned for, each of at most `largest` items, of `only`, or if that is null shared evenly among the
 * families that can draw. */
point_list drawn_points(int draws, uint64_t seed, uint64_t largest, const workload *only);
