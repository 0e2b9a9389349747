/* What a family's entry point is made of. It starts a wt_call, takes the items and the operator, and works out the
 * call's shape. FAMILY_take, which follows from gen/calls/FAMILY.lua, does the rest, and wt_run ends it. To take a
 * field is to check it and add it to the problem and the kernel's arguments. A bad one gives WT_BAD_ARGUMENT and a
 * message that names it. */
#pragma once

#include "runtime/base/types.h"
#include "runtime/calls/handle.h"
#include "runtime/plan/launch.h"

#define wt_refuse(...) wt_fail(WT_BAD_ARGUMENT, __VA_ARGS__)

/* Far above any GPU's memory, and far below where byte counts overflow. */
#define WT_MAX_COUNT (1ULL << 44)

/* How a call uses an array. One that is written may overlap no other, except that two which are given the same
 * WT_SAME_ flag may start at the same address. */
enum {
    WT_READ = 0,
    WT_WRITTEN = 1,
    WT_OPTIONAL = 2, /* it may be NULL */
    WT_AT_LEAST = 4, /* the call may write more of it than the host can tell */
    WT_SAME_ITEMS = 8,
    WT_SAME_VALUES = 16,
    WT_SAME_COUNT = 32,
    WT_SAME_SCALAR = 64,
    WT_ALSO_READ = 128, /* with WT_WRITTEN: what it holds before the call matters */
    WT_NO_RESULT = 256  /* with WT_WRITTEN: what it holds after the call does not matter */
};

/* Among its uses: which of the call's arguments the array belongs to, for steps that clear one. */
#define WT_AS_ARGUMENT(index) (((unsigned)(index) + 1) << 9)
#define WT_CLEARED WT_AS_ARGUMENT(1) /* a typed call's outputs: `steps.cleared` in gen/steps.lua */

enum { WT_MAX_SPANS = WT_MAX_ARGUMENTS + 4 * WT_MAX_COLUMNS };

typedef struct wt_span {
    const char *name;
    uintptr_t start, end;
    const wt_type_info *type;
    unsigned use;
} wt_span;

/* UINT_MAX if it has no WT_AS_ARGUMENT. */
static inline unsigned wt_span_argument(const wt_span *span) {
    return (span->use >> 9) - 1;
}

typedef struct wt_call {
    wt_signature signature;
    bool prepare;
    bool inner;        /* it is a step of another call, to which a pinned policy, a wish to tune and wt_policy belong */
    bool may_wait;     /* it may wait for other work: the program asked to prepare it */
    wt_element item;   /* set by wt_take_input */
    wt_element result; /* likewise, to the item, until wt_take_operator */
    const struct wt_input *rows; /* the input, if it has gaps between its rows */
    const void *params;          /* the user's, in the kernel's arguments; set only if the problem has that field */
    size_t span_count;
    wt_span spans[WT_MAX_SPANS];
    wt_launch launch; /* its `items` are at first the call's count, and its `units` 0 */
} wt_call;

static inline void wt_start_call(wt_call *call, const char *family, uint64_t count, bool prepare) {
    wt_start_signature(&call->signature, family, count);
    call->launch.zero = 0;
    call->launch.items = count;
    call->launch.units = 0;
    call->prepare = call->may_wait = prepare;
    call->inner = false;
    call->rows = NULL;
    call->span_count = 0;
}

/* Zeroes a kernel's arguments up to the words of the scalar that ends them, which are many and seldom used. */
static inline void wt_clear_args(void *kernel_args, scalar_args *last) {
    __builtin_memset(kernel_args, 0, (uintptr_t)last->words - (uintptr_t)kernel_args);
}

/* Refuses arrays that overlap where they may not. */
wt_status wt_check_apart(const wt_call *call);

/* Checks that the arrays lie apart, then finds the plan and runs its steps on the launch's arguments and sizes. */
wt_status wt_run_call(wt_handle *handle, wt_call *call);

/* Calls use(context, memory) with `bytes` of device memory, for calls that pass it between them. The last
 * `inner_bytes`, which start at a multiple of 256, are the buffers of an inner call that `use` makes. */
wt_status wt_with_buffer(wt_handle *handle, size_t bytes, size_t inner_bytes, wt_status (*use)(void *, char *),
                         void *context);

/* As wt_run_call, for a typed call, whose one argument is a struct. `kernel_args` is its first field, and is filled in
 * here if the plan has scratch. */
static inline wt_status wt_run(wt_handle *handle, wt_call *call, scratch_args *kernel_args) {
    call->launch.argument_count = 1;
    call->launch.arguments[0] = kernel_args;
    return wt_run_call(handle, call);
}

/* ---- Single fields. Those that every call has are inline, for a warm call's sake, and the rest are in fields.c. */

/* One of the twelve built-in types. */
static inline wt_status wt_take_type(const char *name, wt_type type, wt_element *element) {
    const wt_type_info *info = wt_type_of(type);
    if (!type)
        return wt_refuse("%s is required", name);
    if (!info)
        return wt_refuse("%s is %d, which is no type", name, type);
    if (type == WT_STRUCT)
        return wt_refuse("%s cannot be WT_STRUCT here", name);
    *element = (wt_element){info, info->size};
    return WT_OK;
}

/* `length` elements, at most WT_MAX_COUNT: as many as the call is sure to touch. With none, `start` may be NULL. */
static inline wt_status wt_take_array(wt_call *call, const char *name, const void *start, uint64_t length,
                                      wt_element element, unsigned use) {
    if (!start)
        return length == 0 || use & WT_OPTIONAL ? WT_OK : wt_refuse("%s is NULL", name);
    /* A struct's alignment is known to its kernel alone, which checks it. */
    const uintptr_t address = (uintptr_t)start;
    if (element.info->size && address & (element.info->size - 1))
        return wt_refuse("%s (%p) is not aligned to its %zu-byte elements", name, start, element.info->size);
    if (!WT_RARELY(length == 0))
        call->spans[call->span_count++] = (wt_span){name, address, address + length * element.size, element.info, use};
    return WT_OK;
}

/* One uint64_t on the device. */
static inline wt_status wt_take_word(wt_call *call, const char *name, const uint64_t *word, unsigned use) {
    return wt_take_array(call, name, word, 1, wt_element_of(WT_U64), use);
}

/* The type of an output of indices or lengths, none of which is above `greatest`. */
wt_status wt_take_index_type(const char *name, wt_type type, const char *output, uint64_t greatest, wt_element *taken);

/* `count` bits from `*first_bit` on. Moves `*bits` to their first byte, and leaves `*first_bit` below 8. */
wt_status wt_take_bits(wt_call *call, const char *name, const void **bits, uint64_t *first_bit, uint64_t count,
                       unsigned use);

/* A scalar of the element's type, which may be absent. On the device it is read, with WT_SAME_SCALAR. */
wt_status wt_take_scalar(wt_call *call, const char *name, const wt_scalar *scalar, wt_element element,
                         scalar_args *taken);

/* The number that a scalar of kind INT, UINT or REAL holds, exactly. */
static inline long double wt_scalar_number(const wt_scalar *scalar) {
    if (scalar->kind == WT_SCALAR_REAL)
        return scalar->as.real;
    return scalar->kind == WT_SCALAR_INT ? (long double)scalar->as.integer : (long double)scalar->as.natural;
}

/* ---- input.c */

/* The fields that describe a call's items. Those that a call lacks are zero. */
typedef struct wt_input {
    wt_type type;
    const void *in;
    uint64_t count;
    size_t channels; /* elements of `type` per item, if more than one */
    const uint64_t *device_count;
    const void *validity;
    uint64_t validity_first_bit;
    uint64_t row_length;
    uint64_t row_stride;
    const wt_code *code;
    bool unread;        /* the call needs no item, so `in` may be NULL */
    const char *reader; /* code that alone is given the items, or NULL: `in` may be NULL unless it names `x` */
} wt_input;

/* The `reader` of a call with an operator. Without `in` it needs no `type`, if `out_type` gives the result's. */
static inline const char *wt_map_reader(wt_type type, wt_type out_type, const wt_code *code) {
    return type || out_type ? code->map : NULL;
}

/* A count on the device, or NULL. Adds the field device_count, and reads it with WT_SAME_COUNT. */
wt_status wt_take_device_count(wt_call *call, const uint64_t *device_count, input_args *taken);

/* Adds the fields type, bytes, align, no_in, nullable, rows, device_count and params. `in` is read with WT_SAME_ITEMS.
 * An input with rows must last until wt_run. */
wt_status wt_take_input(wt_call *call, const wt_input *input, input_args *taken);

/* Where the last item of a call with `rows` ends. */
uintptr_t wt_rows_end(const wt_call *call);

/* A piece of the user's code, or NULL. */
wt_status wt_take_text(wt_call *call, wt_text which, const char *name, const char *text);

/* Adds the field out_align, for a struct result whose outputs, or-ed together, are less aligned than its size. */
void wt_add_out_align(wt_call *call, uintptr_t outputs);

/* After wt_take_input: adds the fields op, out, out_bytes, out_align, commutes and map. `outputs` is as above. */
wt_status wt_take_operator(wt_call *call, wt_op op, wt_type out_type, uintptr_t outputs, const wt_scalar *init,
                           const wt_code *code);

/* After wt_take_operator: whether the grouping can change the result's bits. */
static inline bool wt_grouping_shows(const wt_call *call, wt_op op) {
    return !wt_is_integer(call->result.info) && (op == WT_SUM || op == WT_PRODUCT || op == WT_CUSTOM);
}
