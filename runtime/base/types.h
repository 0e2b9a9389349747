/* The built-in types and operators as the host sees them. */
#pragma once

#include "warptune.h"

typedef enum { WT_SIGNED, WT_UNSIGNED, WT_FLOAT, WT_OPAQUE } wt_kind;

typedef struct wt_type_info {
    const char *name; /* "i32", as in problems and options */
    size_t size;      /* 0 for WT_STRUCT */
    wt_kind kind;
    int fraction_bits; /* of a float */
} wt_type_info;

extern const wt_type_info wt_types[] __attribute__((visibility("hidden")));

/* NULL for a number that is no type. */
static inline const wt_type_info *wt_type_of(wt_type type) {
    return type >= WT_I8 && type <= WT_STRUCT ? &wt_types[type] : NULL;
}

/* What an array holds. */
typedef struct wt_element {
    const wt_type_info *info;
    size_t size;
} wt_element;

/* All zeros for a number that is no type. */
static inline wt_element wt_element_of(wt_type type) {
    const wt_element element = {wt_type_of(type), wt_type_of(type) ? wt_type_of(type)->size : 0};
    return element;
}

/* The unsigned integer of so many bytes. */
static inline wt_element wt_unsigned(int64_t bytes) {
    return wt_element_of(bytes == 1 ? WT_U8 : bytes == 2 ? WT_U16 : bytes == 4 ? WT_U32 : WT_U64);
}

/* NULL for a number that is no operator. */
const char *wt_op_name(wt_op op);

/* By name, in any letter case; 0 for none. */
wt_type wt_type_named(const char *name);
wt_op wt_op_named(const char *name);

static inline bool wt_is_indexed(wt_op op) {
    return op == WT_ARGMIN || op == WT_ARGMAX;
}

/* A mean, a variance or both. */
static inline bool wt_is_moment(wt_op op) {
    return op >= WT_MEAN && op <= WT_MEAN_VARIANCE;
}

/* How many values a reduce writes. */
static inline unsigned wt_output_count(wt_op op) {
    return op == WT_MINMAX || op == WT_MEAN_VARIANCE ? 2 : 1;
}

static inline bool wt_is_integer(const wt_type_info *type) {
    return type->kind == WT_SIGNED || type->kind == WT_UNSIGNED;
}

/* Holds every value of every integer type. */
__extension__ typedef __int128 wt_wide;

/* An integer type's limits. */
wt_wide wt_least(const wt_type_info *type);
wt_wide wt_greatest(const wt_type_info *type);

/* Integers in memory. Storing wraps. */
wt_wide wt_load_integer(const wt_type_info *type, const void *from);
void wt_store_integer(const wt_type_info *type, void *to, wt_wide value);

/* Floats in memory. Storing rounds once, to nearest. Long double holds any 64-bit integer. */
double wt_load_real(const wt_type_info *type, const void *from);
void wt_store_real(const wt_type_info *type, void *to, long double value);
