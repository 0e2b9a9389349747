/* Compiles every kernel that calls of some problems may need, into the cache and perhaps a bundle. */
#pragma once

#include "tune/cli/subject.h"
#include "tune/compile/inventory.h"

typedef struct build_settings {
    family_list families;
    const char *bundle; /* a folder, or NULL */
    double budget;      /* in seconds; 0 for none */
    int jobs;
    wt_options library;
    const wt_store *cache;    /* where kernels are found and kept */
    const wt_store *policies; /* where calls will find theirs */
} build_settings;

typedef struct build_tally {
    int compiled, cached, failed, problems;
    bool unfinished; /* the budget ran out */
} build_tally;

/* A kernel that cannot be made is named on stderr and counted, and the rest go on. */
wt_status build_kernels(const build_settings *, const inventory *, build_tally *);
