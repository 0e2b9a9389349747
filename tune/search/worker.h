/* The process in which candidates run. A kernel that traps or never ends takes its process with it, so the parent
 * never touches the GPU, and starts a new worker when it has to. Every request stands alone. */
#pragma once

#include "tune/cli/child.h"
#include "tune/search/lab.h"

/* Each is the lab_ function of that name. */
typedef enum {
    TASK_OPEN,
    TASK_LOAD,
    TASK_SCREEN,
    TASK_RACE,
    TASK_PROVE,
    TASK_VERIFY,
    TASK_TRAFFIC,
    TASK_FLOOR
} worker_task;

typedef struct worker_request {
    worker_task task;
    target subject;
    size_set sizes;
    int policy_count;
    char policies[MAX_FINALISTS][WT_RECORD_SIZE];
    wt_geometry geometry;         /* to screen */
    double best_cold[SIZE_LIMIT]; /* likewise, as are the next two */
    size_set unsuited;
    bool exhaustive;
    double seconds; /* for a race; and for loading, which leaves out the sizes that would take longer */
} worker_request;

typedef struct worker_reply {
    wt_status status;      /* a failure that is no candidate's fault */
    trial_outcome outcome; /* and one that is */
    char message[WT_MESSAGE_SIZE];
    size_set sizes;   /* those that were done */
    size_set skipped; /* those that there was no time to load, or unsuited ones that were not worth timing */
    bool thorough;    /* as lab_check says */
    timing by_size[SIZE_LIMIT];
    lab_result by_policy[MAX_FINALISTS];
    uint64_t bytes;
    wt_device device; /* from TASK_OPEN, as is the rest */
    int driver_version, pci_domain, pci_bus, pci_device;
} worker_reply;

typedef struct worker {
    wt_options options;
    lab_settings settings;
    child process;
} worker;

/* Starts the process if there is none, and does not wait for the reply. */
wt_status worker_send(worker *, const worker_request *);

/* Waits for the reply. If the process has died, the reply says how. */
void worker_receive(worker *, worker_reply *);
