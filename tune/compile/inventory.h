/* The problems and devices that are known ahead of any call, for which kernels can be compiled. */
#pragma once

#include "tune/records/records.h"
#include "tune/workloads/job.h"

typedef struct known_problem {
    wt_problem problem; /* its size class means nothing */
    job *owner;         /* of its code, if it is a case of the matrix */
} known_problem;

typedef struct inventory {
    known_problem *problems;
    size_t problem_count;
    size_t lacking_code; /* problems left out, since their user's code was never observed here */
    wt_device *devices;
    size_t device_count;
    observed_record *observed; /* owns the observed problems' code */
    size_t observed_count;
} inventory;

/* Gathers, each once, the observed problems and, unless `observed_only`, the matrix's cases and the problems that
 * `database` or the store's exports have policies for. The devices are `device` and, if that has no name, all others
 * of its architecture that have policies. Release it after a failure too. */
wt_status take_inventory(records *database, const wt_store *store, const wt_device *device, bool observed_only,
                         inventory *all);
void release_inventory(inventory *all);
