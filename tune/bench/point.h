/* A point: one case at one count, with the cells that are wanted of it and what they came to. */
#pragma once

#include "tune/bench/library.h"

#include <deque>
#include <optional>
#include <vector>

enum implementation { WARPTUNE, DEFAULT, CUB, CUB_COMPOSED, FLOOR, IMPLEMENTATION_COUNT };
inline const char *const implementation_names[] = {"warptune", "default", "cub", "cub_composed", "floor"};

inline constexpr timer_mode timer_modes[] = {TIMER_COLD, TIMER_STREAM};
inline constexpr implementation implementations[] = {WARPTUNE, DEFAULT, CUB, CUB_COMPOSED, FLOOR};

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
        return case_name() + "/" + timer_mode_names[mode] + "/" + implementation_names[which] + "/" +
               std::to_string(count);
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
    /* Whether warptune is slower than `theirs` by more than 3% and more than 0.5 us. */
    bool loses(timer_mode mode, implementation theirs) const {
        const auto &ours = cells[mode][WARPTUNE].time, &other = cells[mode][theirs].time;
        return ours && other && ours->median - other->median > std::max(0.03 * other->median, 0.5);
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

/* Cases that nobody tuned for, each of at most `largest` items, shared evenly among the families that can draw. */
point_list drawn_points(int draws, uint64_t seed, uint64_t largest);
