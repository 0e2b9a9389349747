/* A job: one case of a family at one count, with its data, its expected results and its device memory. `tune`, the
 * tests and the benchmark all run the library through jobs.
 *
 * A case is a spec: fields as in a problem's text, such as "op=sum out=u64 type=u8", so that any problem without a
 * user's code is a spec too. Further fields pick the data ("data=skewed") and are the family's own. */
#pragma once

#include "runtime/base/types.h"
#include "runtime/plan/family.h"
#include "runtime/plan/generator.h"

enum { JOB_MAX_ARRAYS = WT_MAX_ARGUMENTS, JOB_MAX_FIELDS = 64, JOB_MAX_COUNTS = 24, MAX_WORKLOADS = 32 };

typedef enum { JOB_INPUT = 1, JOB_OUTPUT = 2, JOB_IN_PLACE = JOB_INPUT | JOB_OUTPUT } job_role;

typedef struct job_array {
    const char *name; /* NULL for a slot that this case does not use */
    job_role role;
    wt_type type;
    size_t item_size;
    size_t alignment; /* the step of "offset", if that is not an item */
    size_t skew;      /* bytes that it always lies past a multiple of 256 */
    uint64_t length;
    void *data;       /* an input's items, on the host */
    void *expected;   /* an output's items, on the host */
    uint64_t written; /* how many of them the call must write, at first `length`; the rest it must leave alone */
    double tolerance; /* the relative error that a float may have; with 0, bits must match, but any NaN is any other */
    double magnitude; /* the error is relative to this, for items that are smaller */
} job_array;

typedef struct workload workload;

typedef struct job {
    const workload *family;
    uint64_t count;
    uint64_t seed;
    int own_size_class;               /* if its spec has sizes, the one class that it is meant for; else 0 */
    job_array arrays[JOB_MAX_ARRAYS]; /* arrays[0] is the call's `in` */
    void *state;                      /* the family's: `state_size` bytes, zeroed */
    /* With job_create_observed, the user's code. There is then no CPU reference. */
    const char *code[WT_TEXT_COUNT];
    struct job_private *own;
} job;

typedef enum {
    CASE_SCORED,
    CASE_SCORED_ONLY, /* likewise, but `tune` takes it only when --case names it */
    CASE_TUNING_ONLY, /* it keeps the tuner honest, and is no cell of the benchmark */
    CASE_UNSCORED,    /* the benchmark times it beside CUB, and leaves it out of the scores */
    CASE_UNTUNED      /* likewise, and `tune` passes it over: it stands for a user's code, which borrows a policy */
} case_role;

/* A case of the matrix that `tune` and the benchmark cover. */
typedef struct workload_case {
    const char *name; /* "sum_u8_to_u64" */
    const char *spec;
    case_role role;
} workload_case;

/* What a family supplies, as `const workload FAMILY_workload` in tune/workloads/FAMILY/. */
struct workload {
    const char *name;
    const workload_case *cases; /* ended by one with no name */
    size_t state_size;
    /* Reads the spec and declares the arrays. Quick at any count. */
    wt_status (*define)(job *);
    /* Writes all of the inputs' `data`, from the seed. */
    void (*fill)(job *);
    /* The CPU reference: writes the outputs' `expected` and `written`, from the inputs' `data`. Without one,
     * results are held to those of `reference`, or else of the default policy. */
    void (*expect)(job *);
    /* Makes the public call. `device[k]` is arrays[k] on the device, or NULL for an unused slot. */
    wt_status (*call)(const job *, wt_handle *, void *const *device);
    /* Optional, after `expect`: the bytes that the job must read, where that is less than all its inputs. */
    uint64_t (*bytes_read)(const job *);
    /* Optional: writes the job's sizes for a message, where its count is not the one size. */
    void (*show_sizes)(const job *, char text[WT_RECORD_SIZE]);
    const char *base_spec;   /* optional: what each spec starts from */
    const char *reference;   /* optional: a policy */
    const wt_family *folder; /* for a user's family */
    const char *recording;   /* for one call that a program recorded: its file */
    double effort; /* optional: how many times the usual share of `tune`'s time a problem needs, for slow compiles or
                      calls */
};

/* The built-in families and then those that were opened, ended by NULL. */
extern const workload *workloads[];

/* By name, in any letter case; NULL for none. */
const workload *workload_named(const char *name);

/* Adds a user's family, unless it is there. */
wt_status workload_open_folder(const char *path, const workload **opened);

/* Puts a recorded call in the place of its family. `path` must last. */
wt_status workload_open_recording(const char *path, const workload **opened);

/* ---- For those who run jobs. Failures leave their message in wt_message(). */

/* Defines a job, and allocates none of its arrays. A field of `spec` that nothing reads is refused; of two with one
 * name the later counts. Any spec may have "offset=N", which moves array k by N * (k + 1) items off its alignment,
 * or "scatter=SEED", which draws an offset for each array. With "awkward=1" a folder's family draws its sizes. */
wt_status job_create(const workload *family, const char *spec, uint64_t count, uint64_t seed, job **made);
void job_destroy(job *);

/* Likewise for a problem that a program met; its code must outlast the job. With a user's own code the items are
 * arbitrary, and results other than structs are held to the default policy's. A family refuses code that it cannot run
 * without the program, such as code with params. */
wt_status job_create_observed(const workload *family, const wt_problem *problem, uint64_t count, uint64_t seed,
                              job **made);

/* The job's problem. It needs no GPU and no data, and the code that it points to lasts as long as the job. */
wt_status job_problem(const job *, wt_problem *problem);

/* Such as "1000 items" or "rows=3 columns=33". Returns `text`. */
const char *job_size_text(const job *, char text[WT_RECORD_SIZE]);

/* Allocates and fills the inputs on the host, unless that is done. The caller may then change them, until job_upload.
 */
wt_status job_fill(job *);

/* Makes large arrays move faster, for a program that keeps its context and moves one array at a time. */
wt_status job_keep_locked_memory(void);

/* Fills, then puts `copies` sets of all the arrays into the current context, so that timed calls can rotate. */
wt_status job_upload(job *, size_t copies);
size_t job_copies(const job *);

/* The device bytes of one copy. Known from job_create on. */
uint64_t job_footprint(const job *);

/* The arrays of one copy, by slot. */
void job_device_arrays(const job *, size_t copy, void *device[JOB_MAX_ARRAYS]);

/* The bytes of one array of copy 0 with the guards around it, from a multiple of 256. */
const void *job_guarded_array(const job *, int slot, size_t *bytes);

/* Makes the call on one copy, and does not wait. */
wt_status job_call(const job *, wt_handle *, size_t copy);

/* Poisons the outputs of copy 0 and the bytes around them, and restores what is worked on in place. It waits. */
wt_status job_reset(job *);

/* Waits for the device, then holds copy 0 to the reference. A wrong or stray write gives JOB_WRONG. */
wt_status job_verify(job *);
enum { JOB_WRONG = 100 };

/* Works out the expected results, unless that is done. Where that takes the device, the job must be uploaded. */
wt_status job_take_reference(job *, wt_handle *);

/* Resets, then calls with poisoned buffers, and waits. */
wt_status job_run(job *, wt_handle *);

/* Takes the reference, runs and verifies. */
wt_status job_check(job *, wt_handle *);

/* The bytes that the job must move. This runs the CPU reference, unless that is done. */
wt_status job_traffic(job *, uint64_t *read, uint64_t *written);

/* Counts where kernels break: none, one, and either side of a vector, a tile and a whole grid of tiles. All are at
 * most `limit`. Returns how many it wrote. */
size_t job_awkward_counts(const wt_geometry *, uint64_t limit, uint64_t counts[JOB_MAX_COUNTS]);

/* ---- For a family's `define` and `fill`. */

/* A field of the spec, or `otherwise`. */
const char *job_word(job *, const char *name, const char *otherwise);
int64_t job_number(job *, const char *name, int64_t otherwise);

/* A field that names a type. One that names none fails job_create. */
wt_type job_type(job *, const char *name, wt_type otherwise);

/* Which of `words`, ended by NULL, a field is: 0 if it is absent. Any other word fails job_create. */
int job_choice(job *, const char *name, const char *const *words);

/* Whether the job has a user's own code, and so no reference. */
bool job_has_code(const job *);

/* Declares arrays[slot]. For WT_STRUCT, set `item_size` on what comes back. */
job_array *job_declare(job *, int slot, const char *name, job_role role, wt_type type, uint64_t length);

/* Likewise, with the size of a struct. */
job_array *job_declare_elements(job *, int slot, const char *name, job_role role, wt_element, uint64_t length);

/* Moves the output arrays[out] onto the input arrays[in], to be written in place. Returns `in`. */
int job_work_in_place(job *, int out, int in);

/* As calloc, malloc and free, for a large array. */
void *job_allocate(size_t bytes);
void *job_allocate_unset(size_t bytes);
void job_release(void *);

/* Where a large input may repeat, its period is a prime, and so no multiple of a tile or a row. */
enum { JOB_PERIOD = 1048573 };

/* Repeats the first `period` items of an input's `data`, up to `count`. */
void job_repeat(const job_array *, uint64_t period, uint64_t count);

/* How many of the first `periods` of JOB_PERIOD items are the same. The caller may have changed the data since `fill`.
 */
uint64_t job_equal_periods(const job_array *, uint64_t periods);

/* Random bits that depend on `seed` and `index` alone, so that fills can run in parallel. */
static inline uint64_t job_random(uint64_t seed, uint64_t index) {
    uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15 + seed * 0xd1b54a32d192ed03;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

/* Likewise, uniform in [0, 1). */
static inline double job_uniform(uint64_t seed, uint64_t index) {
    return (double)(job_random(seed, index) >> 11) * 0x1p-53;
}

/* Item `index` of an array's `data` or `expected`. */
static inline void *job_item(const job_array *array, void *items, uint64_t index) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullPointerArithm): it takes a null item for a null array
    return (char *)items + index * array->item_size;
}
