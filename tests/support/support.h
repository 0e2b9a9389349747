/* What the tests share. Failures end the running cmocka test. */
#pragma once

#include "runtime/base/error.h"
#include "runtime/calls/internal.h"
#include "runtime/cuda/driver.h"
#include "tune/workloads/job.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

/* For any wt_status, the driver's through WT_CUDA too. */
#define assert_ok(call) check_status((call), WT_OK, "", #call, __FILE__, __LINE__)

/* The call gives WT_BAD_ARGUMENT, and its message has `words` in it. */
#define assert_refused(call, words) check_status((call), WT_BAD_ARGUMENT, words, #call, __FILE__, __LINE__)
#define assert_fails(call, status, words) check_status((call), status, words, #call, __FILE__, __LINE__)

void check_status(wt_status found, wt_status wanted, const char *words, const char *call, const char *file, int line);

/* ---- device.c: for tests under tests/device/ and tests/gpu/. */

/* A group's set-up and tear-down: they make device 0 current, and `wt` a handle with tuning results turned off. */
int open_device(void **state);
int close_device(void **state);
extern wt_handle *wt;
extern wt_device test_device;

/* Whether tests should be thorough: on a GPU, unless TEST_QUICK is set for a sanitizer's sake. */
bool is_thorough(void);

/* Device memory of exactly `bytes`, which lasts until close_device. With no `from` it is filled with 0xa5. */
void *to_device(const void *from, size_t bytes);

/* Waits for the device first. */
void from_device(void *to, const void *from, size_t bytes);

#define ON_DEVICE(type, ...) to_device((const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__}))

/* The device holds these bits. */
#define assert_device_holds(address, type, ...)                                                                        \
    check_device(address, (const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__}), __FILE__, __LINE__)
void check_device(const void *address, const void *wanted, size_t bytes, const char *file, int line);

/* ---- policies.c: needs no device. */

typedef struct policy_list {
    size_t count;
    char policies[64][WT_RECORD_SIZE];
} policy_list;

typedef enum {
    EACH_VARIANT, /* one policy of each variant */
    EACH_VALUE    /* enough that each value of each parameter of each variant is in one */
} coverage;

/* A seeded sample of the problem's space, for any size. */
void sample_policies(const wt_problem *problem, const wt_device *on, coverage wanted, uint64_t seed, policy_list *list);

/* Likewise, of the policies that are meant for 2^size_class items: the others may take minutes at such a size. */
void sample_sized_policies(const wt_problem *problem, int size_class, const wt_device *on, coverage wanted,
                           uint64_t seed, policy_list *list);

typedef struct variant_sample {
    const workload *family;
    const char *spec;
    char policy[WT_RECORD_SIZE];
} variant_sample;

enum { MAX_VARIANTS = 16 };

/* A case and a policy for each variant that any of the family's cases has. Returns how many. The cases that are
 * only scored are passed over, since they add no variant and their spaces are slow to list. */
size_t sample_variants(const workload *family, const wt_device *on, uint64_t seed,
                       variant_sample samples[MAX_VARIANTS]);

/* The problem of a spec, at a count large enough to show all its fields. Any code in it must be static. */
wt_problem problem_of(const char *family, const char *spec);

/* The default is in the space at one size class in every `step`. With `sms`, a share of the device has so many. */
void check_default_policies(wt_problem, int arch, int sms, int step);

/* ---- sweep.c. A spec is a printf format. Each policy costs the stand-in a compile, of about half a second. */

/* A seed from the text and TEST_SEED. */
uint64_t seed_of(const char *text);

/* With TEST_SHARD=I/N this is true at every Nth call, so that N copies of a program can compile side by side. */
bool is_in_shard(void);

/* Holds one policy, or with NULL the default, to the reference at one count. */
void check_count(const char *family, const char *spec, const char *policy, uint64_t count, uint64_t seed);

/* Holds one policy, or with NULL the default, to the reference at awkward counts, aligned and offset. */
void check_policy(const char *family, const char *spec, const char *policy);

/* check_policy for a sample of the space. */
void sweep(const char *family, coverage wanted, const char *spec, ...) __attribute__((format(printf, 3, 4)));

/* check_policy for one policy, drawn by the spec, or when thorough for one of each variant. */
void spot_check(const char *family, const char *spec, ...) __attribute__((format(printf, 2, 3)));
