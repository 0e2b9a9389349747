/* A problem: all that decides which kernel is best for a call. */
#pragma once

#include "runtime/base/hash.h"
#include "runtime/base/hints.h"
#include "runtime/base/powers.h"
#include "templates/common/limits.h"
#include "warptune.h"

enum { WT_LEAST_SIZE_CLASS = 10, WT_GREATEST_SIZE_CLASS = 28, WT_MAX_FIELDS = 28 };

/* The pieces of a user's own code. */
typedef enum {
    WT_TEXT_DECLARATIONS,
    WT_TEXT_ITEM_STRUCT,
    WT_TEXT_OUT_STRUCT,
    WT_TEXT_OP,
    WT_TEXT_IDENTITY,
    WT_TEXT_MAP,
    WT_TEXT_WHERE,
    WT_TEXT_EQUAL,
    WT_TEXT_COUNT
} wt_text;

/* "declarations", "item_struct" and so on. */
extern const char *const wt_text_names[WT_TEXT_COUNT];

/* A problem as the generator, the store and `tune` see it. Only its family looks inside `text`. */
typedef struct wt_problem {
    const char *family;
    char text[WT_RECORD_SIZE]; /* sorted fields: "op=sum out=u64 type=u8"; a user's code stands as "code=HASH" */
    int size_class;
    const char *code[WT_TEXT_COUNT]; /* borrowed; NULL where there is none */
} wt_problem;

/* Class c holds the counts up to 2^c. The greatest holds all that are larger, too. */
static inline int wt_size_class(uint64_t count) {
    if (count <= 1ULL << WT_LEAST_SIZE_CLASS)
        return WT_LEAST_SIZE_CLASS;
    return count > 1ULL << WT_GREATEST_SIZE_CLASS ? WT_GREATEST_SIZE_CLASS : wt_ceil_log2(count);
}

struct wt_field {
    const char *name;
    const char *word; /* NULL for a number */
    int64_t number;
};

/* A problem as a call builds it: quick to fill and to hash, and turned into text only when it is new. The family, the
 * names and the words must be static strings, since their addresses are what is compared. */
typedef struct wt_signature {
    const char *code[WT_TEXT_COUNT];
    bool has_code;
    bool is_new;     /* wt_hold_plan had to make its plan */
    uint64_t sketch; /* the same for equal fields, and mostly not for others */
    struct wt_hashed_fields {
        wt_hash scope; /* the planner's: the handle's settings and the user's code */
        uint64_t context;
        const char *family;
        int size_class, field_count;
        struct wt_field fields[WT_MAX_FIELDS];
    } hashed;
} wt_signature;

static inline void wt_start_signature(wt_signature *signature, const char *family, uint64_t count) {
    __builtin_memset(signature->code, 0, sizeof signature->code);
    signature->has_code = signature->is_new = false;
    signature->sketch = (uintptr_t)family;
    signature->hashed.field_count = 0;
    signature->hashed.family = family;
    signature->hashed.size_class = wt_size_class(count);
}

static inline void wt_add_field(wt_signature *signature, struct wt_field field) {
    signature->hashed.fields[signature->hashed.field_count++] = field;
    signature->sketch =
        3 * signature->sketch + (uintptr_t)(field.word ? field.word : field.name) + (uint64_t)field.number;
}

static inline void wt_add_word(wt_signature *signature, const char *name, const char *word) {
    wt_add_field(signature, (struct wt_field){name, word, 0});
}

/* A field that is 0 or false is left out, so a new option does not rename the problems that do not use it. */
static inline void wt_add_number(wt_signature *signature, const char *name, int64_t number) {
    if (WT_RARELY(number))
        wt_add_field(signature, (struct wt_field){name, NULL, number});
}

/* How many bytes of `hashed` are in use. */
static inline size_t wt_hashed_size(const wt_signature *signature) {
    return (size_t)((const char *)(signature->hashed.fields + signature->hashed.field_count) -
                    (const char *)&signature->hashed);
}

wt_hash wt_hash_code(const wt_signature *signature);

void wt_signature_problem(const wt_signature *signature, wt_problem *problem);
