/* What a family's file under cub/ gives the benchmark. cub/reduce.cu is the model. */
#pragma once

extern "C" {
#include "tune/workloads/job.h"
}

#include <driver_types.h>

#include <climits>
#include <functional>
#include <initializer_list>
#include <string>
#include <vector>

#ifndef BENCH_DRAWS
#define BENCH_DRAWS 0
#endif

/* CUB's convention: with no `scratch`, the call only sets `scratch_bytes`. The benchmark allocates that much, once. */
struct baseline_args {
    void *scratch;
    size_t scratch_bytes;
    void *const *arrays; /* the job's, on the device */
    cudaStream_t stream;

    template <class T> T *array(int slot) const {
        return static_cast<T *>(arrays[slot]);
    }
};

/* One job's work, done with CUB. */
struct baseline {
    using function = std::function<cudaError_t(baseline_args &)>;

    function call;                     /* empty where the file has no call for the job */
    const char *inexact = nullptr;     /* why CUB may differ from the reference; a difference is then not fatal */
    uint64_t greatest_count = INT_MAX; /* that the call's count type holds */
    /* Further calls that do the job. All are checked and timed, and a cell has the time of the fastest. */
    std::vector<function> alternatives = {};

    /* Adds the call of `other`, if it has one. */
    baseline &offer(const baseline &other) {
        if (!call)
            call = other.call;
        else if (other.call)
            alternatives.push_back(other.call);
        return *this;
    }
};

/* Seeded choices, for drawing cases. */
struct dice {
    uint64_t seed, throws = 0;

    uint64_t below(uint64_t limit) {
        return job_random(seed, throws++) % limit;
    }
    /* From 1 up to 2^bits, with every doubling as likely as any other. */
    uint64_t magnitude(int bits) {
        const uint64_t least = uint64_t{1} << below(bits);
        return least + below(least);
    }
    std::string pick(std::initializer_list<const char *> words) {
        return words.begin()[below(words.size())];
    }
};

/* Making one, as a static object, adds the family's baselines to the benchmark. The functions see a job that is defined
 * and has no data yet, and that outlives what they return. */
struct family_baselines {
    using maker = baseline (*)(job *);
    /* Gives a spec for `make bench-draws`, and may change the count to suit it. The benchmark adds the offsets, and
     * draws again if the job or `cub` refuses the spec. BENCH_DRAWS is 1 in that build alone, so that types which only
     * draws use need not slow the other's compilation. */
    using drawer = std::string (*)(dice &, uint64_t &count);

    family_baselines(const char *family, int cub_version, maker cub, maker composed = nullptr, drawer draw = nullptr);

    int version;
    maker make_cub, make_composed;
    drawer draw_case;
};

/* Null if the family's file is not linked. */
const family_baselines *baselines_of(const workload *family);
