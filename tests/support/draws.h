/* Seeded specs that mix all the options of a call. */
#pragma once

#include "tests/support/support.h"

typedef struct dice {
    uint64_t seed, throws;
} dice;

static inline uint64_t below(dice *from, uint64_t limit) {
    return job_random(from->seed, from->throws++) % limit;
}

/* From 1 to `most`, with small numbers as likely as large ones. */
uint64_t any_scale(dice *from, uint64_t most);

/* `shape` decides what goes into a call's problem, and so its kernel. `run` decides the rest. */
typedef struct draw {
    dice shape, run;
    char spec[2 * WT_RECORD_SIZE];
} draw;

typedef struct drawn_call {
    const char *name, *family;
    void (*draw)(draw *);
    int weight; /* its share of the kernels, by how many options it has */
} drawn_call;

/* Each family's FAMILY_draws, from draws/FAMILY.c. Each of those ends with a call that has no name, and this with NULL.
 */
extern const drawn_call *const family_draws[];

/* ---- For those files. */

#define PICK(from, ...)                                                                                                \
    (const char *[]){__VA_ARGS__}[below(from, sizeof((const char *[]){__VA_ARGS__}) / sizeof(const char *))]

bool one_in(dice *from, uint64_t odds);
const wt_type_info *any_type(dice *from);
int struct_size(dice *from);

/* Adds to the spec. */
__attribute__((format(printf, 2, 3))) void add(draw *to, const char *format, ...);

/* Sets a flag of the problem at these odds. */
bool maybe(draw *to, uint64_t odds, const char *flag);

/* The fields of extent.h; the share of the items to keep; and the fields of combiner.h. */
void draw_extent(draw *to, bool nulls, bool rows);
void draw_share(draw *to);
typedef struct operands {
    size_t result_size;
    bool one_type, indexed, no_in;
} operands;
operands draw_operator(draw *to, bool whole_array);
