/* The policies of one problem, as points to search among. A variant is either listed or unlisted.
 *
 * Listed: give each of its policies to space_add. Their shape comes from their text alone.
 *
 * Unlisted: give each value of each parameter to space_offer, and set `check`. Its policies become points one at a
 * time, as board_discover and board_discover_text find them, so `count` grows during a search and `points` moves.
 * Indices never change. space_add still serves for policies that must be points from the start, such as the default.
 *
 * There is no limit on the number of parameters or values. */
#pragma once

#include "runtime/plan/generator.h"

/* ANY_SIZE is the size class 0, at which the generator does not ask a variant's `suits`. */
enum { ANY_SIZE = 0, SIZE_LIMIT = WT_GREATEST_SIZE_CLASS + 1, NO_POLICY = -1, VARIANT_AXIS = 0 };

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

/* A parameter, shared by all the variants that have one of that name. A level is an index into `values`, which are in
 * natural order. Level 0 is "", for policies without the parameter. The values of VARIANT_AXIS are the variants. */
typedef struct space_axis {
    char *name;
    char **values;
    int count;
} space_axis;

typedef struct index_list {
    int *items;
    int count;
} index_list;

void index_list_append(index_list *, int index);
bool index_list_has(index_list, int index);

typedef struct space_variant {
    index_list *levels; /* for each axis, those that the variant takes; at least one */
    index_list points;  /* those that were given to space_add */
    bool unlisted;
} space_variant;

typedef struct space_point {
    char *text;
    size_set sizes; /* those that it suits, and ANY_SIZE if a search may also try it at the others */
    int variant;
    int *levels; /* one for each axis */
} space_point;

/* A point's `sizes` for a policy of an unlisted variant; none if it is not in the space. The text is the variant
 * and then each "name=value", in strcmp's order of names. It may be of any length. */
typedef size_set space_check(void *context, const char *policy);

/* Starts as {0}. */
typedef struct policy_space {
    space_point *points;
    int count;
    int listed_count; /* the first points, which are sorted by text */
    space_axis *axes;
    int axis_count;
    space_variant *variants;
    int variant_count;
    space_check *check;
    void *context;
    char **offers; /* each as "variant name=value" */
    int offer_count;
    void *answers; /* a tree of the levels that are known to be a point, or not to be one */
} policy_space;

void space_add(policy_space *, const char *policy, int size);

/* Adds what the generator offers at the problem's size class, where it matches the shell pattern, if there is one. */
wt_status space_add_generated(policy_space *, const wt_problem *, const wt_device *, const char *pattern);

/* Makes the variant unlisted, with this among the parameter's values. Repeats do no harm. */
void space_offer(policy_space *, const char *variant, const char *parameter, const char *value);

/* Ends the adding and offering. The calls below need a finished space. */
void space_finish(policy_space *);
void space_release(policy_space *);

/* The index of a policy that is a point already, or NO_POLICY. */
int space_find(const policy_space *, const char *policy);

/* Writes a policy's levels. False if it has a parameter or a value that the space lacks. */
bool space_locate(const policy_space *, const char *policy, int *levels);

/* What is known of some levels: the sizes that they are fit for, and their point if they have one yet. */
typedef struct space_answer {
    size_set sizes;
    int policy;
} space_answer;

/* Never calls `check`. False if only `check` can tell. */
bool space_recall(const policy_space *, const int *levels, space_answer *);

/* Calls `check` if it must, and remembers the answer. It adds no point. */
space_answer space_ask(policy_space *, const int *levels);

/* The point at those levels, which is added if it is new; NO_POLICY if they are not in the space. A space that has a
 * board grows through board_discover. */
int space_discover(policy_space *, const int *levels);
