/* The benchmark's command line. */
#pragma once

#include "tune/bench/library.h"

#include <regex.h>
#include <vector>

struct bench_options {
    shared_options shared{};
    std::vector<uint64_t> counts; /* rising */
    const char *results = nullptr;
    bool portable = false;
    bool verbose = false;
    int draws = 0, seed = 1;
    uint64_t largest = UINT64_MAX;
    const workload *family = nullptr; /* of all the draws */

    /* Whether --benchmark_filter lets a name through. */
    bool selects(const std::string &name) const {
        return (regexec(filter.get(), name.c_str(), 0, nullptr, 0) == 0) != excludes;
    }
    owned<regex_t, regfree> filter;
    bool excludes = false;
    bool partial = false; /* less than everything was asked for */
};

/* Also initialises Google Benchmark. It exits after --help, and after a mistake. */
bench_options parse_bench_options(int argc, char **argv);
