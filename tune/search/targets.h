/* What a run is to tune: problems, each with the cases that map to it and its sizes. */
#pragma once

#include "tune/cli/subject.h"
#include "tune/records/records.h"
#include "tune/search/input.h"
#include "tune/search/space.h"

enum { TARGET_MAX_CASES = 6, SPEC_SIZE = 512, MAX_PATTERNS = 64 };

typedef struct target {
    record_key key; /* with size class 0 */
    size_set sizes;
    int case_count;
    char specs[TARGET_MAX_CASES][SPEC_SIZE];
    char names[WT_RECORD_SIZE]; /* of the cases, between commas */
    char *code[WT_TEXT_COUNT];  /* the problem's; NULL where there is none */
    bool code_is_cases;         /* the jobs of its specs make that code themselves, as a table's queries do */
} target;

/* With size class 0. It borrows from the target. */
wt_problem target_problem(const target *);

const workload *target_workload(const target *);

/* Each adds the field of that name to a job's spec. */
enum { SHAPE_OFFSET = 1, SHAPE_AWKWARD = 2 };

/* Defines the job of one of a target's cases. */
wt_status target_job(const target *, int case_index, unsigned shape, uint64_t count, job **made);

/* Some kernels slow down where what they keep comes in bursts. If the target's family has such data, this gives how
 * many cases of it there are, and target_job takes them as the indices that follow the target's own. */
int target_bursty_cases(const target *);

/* Copies the problem's code. */
void target_take_code(target *, const wt_problem *);
void target_release(target *);

typedef struct target_list {
    target *items;
    int count;
} target_list;

/* Adds one with no cases or sizes yet. The others may move. */
target *targets_add(target_list *, record_key);
void targets_release(target_list *);

/* Each part that is left zero selects all. */
typedef struct selection {
    family_list families;
    uint32_t types; /* bit t stands for the wt_type t */
    char cases[MAX_PATTERNS][WT_RECORD_SIZE];
    int case_count;
    char spec[MAX_SPEC_SIZE]; /* in place of the cases, unless it is empty */
    size_set sizes;
    input_file input;
    const workload *recorded; /* in place of all the above, unless it is NULL */
} selection;

/* Adds the selected cases. A selection that holds none is refused, with what there is to choose from. */
wt_status targets_of_cases(const selection *, target_list *);

/* Adds the selected ones of the problems that calls noted on a device. Those that cannot be tuned are named, and
 * wait no longer. */
wt_status targets_of_observed(const selection *, records *, const wt_device *, target_list *);

/* Keeps every `shards`th target, starting from the `shard`th, which counts from 1. `by_hash` splits less evenly, and is
 * for a list that shrinks as other shards finish. */
void targets_keep_shard(target_list *, int shard, int shards, bool by_hash);
