/* One run of `tune`: its targets share the budget, and each goes through the stages of search.h. */
#pragma once

#include "tune/measure/gpu.h"
#include "tune/search/targets.h"

typedef struct run_settings {
    wt_options library;
    gpu_choice gpu;
    selection wanted;
    bool observed;
    int shard, shards;
    const char *policies; /* a shell pattern; NULL for all */
    double budget;        /* in seconds; 0 for the default */
    double timeout;       /* of the watchdog, in seconds */
    uint64_t seed;
    int jobs; /* compiling processes; 0 for the default */
    bool exhaustive, portable, fresh, verbose, json;
} run_settings;

/* Beside the library's statuses. What was measured is stored. */
enum { RUN_INTERRUPTED = 101, RUN_OUT_OF_TIME = 102 };

/* Tunes, stores the winners and prints them. It takes over SIGINT and SIGTERM. */
wt_status run_tuner(const run_settings *);
