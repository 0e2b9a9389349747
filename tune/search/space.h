/* The policies of one problem, as points to search among. Their shape comes from their text alone. */
#pragma once

#include "runtime/plan/generator.h"

/* Parameters and values past these limits are searched too, but are not told apart. */
enum { SPACE_MAX_PARAMETERS = 16, SPACE_MAX_LEVELS = 32, SIZE_LIMIT = WT_GREATEST_SIZE_CLASS + 1, NO_POLICY = -1 };

/* Bit c stands for size class c. */
typedef uint32_t size_set;

static inline size_set size_bit(int size) {
    return (size_set)1 << size;
}

/* The least member above `size`, or SIZE_LIMIT. */
static inline int size_after(size_set sizes, int size) {
    return __builtin_ctz((sizes | size_bit(SIZE_LIMIT)) & -size_bit(size + 1));
}

/* The greatest member below `size`, or 0. */
static inline int size_before(size_set sizes, int size) {
    return 31 - __builtin_clz((sizes | 1) & (size_bit(size) - 1));
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): `size` is declared here
#define FOR_EACH_SIZE(size, sizes)                                                                                     \
    for (int size = size_after(sizes, 0); size < SIZE_LIMIT; size = size_after(sizes, size))

typedef struct space_point {
    char *text;
    size_set sizes; /* those that it is fit for */
    int variant;
    uint8_t levels[SPACE_MAX_PARAMETERS]; /* each parameter's rank among the values that it takes in this variant */
} space_point;

/* Starts as {0}. Once finished, its points are sorted by text, so each variant's are together. */
typedef struct policy_space {
    space_point *points;
    int count;
    int variant_count;
    int *variant_starts; /* one more than there are variants */
} policy_space;

void space_add(policy_space *, const char *policy, int size);

/* Adds what the generator offers at the problem's size class, where it matches the shell pattern, if there is one. */
wt_status space_add_generated(policy_space *, const wt_problem *, const wt_device *, const char *pattern);

void space_finish(policy_space *);
void space_release(policy_space *);

/* The policy's index, or NO_POLICY. */
int space_find(const policy_space *, const char *policy);
