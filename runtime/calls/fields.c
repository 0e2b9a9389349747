/* Checks single fields: types, arrays and scalars. */
#include "runtime/calls/call.h"

#include <string.h>

_Static_assert(sizeof((scalar_args *)0)->words == WT_MAX_STRUCT_SIZE, "a scalar holds any struct");

wt_status wt_take_type(const char *name, wt_type type, wt_element *element) {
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

wt_status wt_take_array(wt_call *call, const char *name, const void *start, uint64_t length, wt_element element,
                        unsigned use) {
    if (!start)
        return length == 0 || use & WT_OPTIONAL ? WT_OK : wt_refuse("%s is NULL", name);
    /* A struct's alignment is known to its kernel alone, which checks it. */
    const uintptr_t address = (uintptr_t)start;
    if (element.info->size && address & (element.info->size - 1))
        return wt_refuse("%s (%p) is not aligned to its %zu-byte elements", name, start, element.info->size);
    if (length)
        call->spans[call->span_count++] = (wt_span){name, address, address + length * element.size, use};
    return WT_OK;
}

wt_status wt_take_word(wt_call *call, const char *name, const uint64_t *word, unsigned use) {
    return wt_take_array(call, name, word, 1, (wt_element){wt_type_of(WT_U64), sizeof *word}, use);
}

wt_status wt_take_bits(wt_call *call, const char *name, const void **bits, uint64_t *first_bit, uint64_t count,
                       unsigned use) {
    if (*first_bit > WT_MAX_COUNT || count > WT_MAX_COUNT)
        return wt_refuse("the first bit or the count of %s is above the limit of 2^44", name);
    if (*bits)
        *bits = (const char *)*bits + *first_bit / 8;
    *first_bit %= 8;
    const uint64_t bytes = count ? (*first_bit + count + 7) / 8 : 0;
    return wt_take_array(call, name, *bits, bytes, (wt_element){wt_type_of(WT_U8), 1}, use);
}

/* Long double holds every int64_t, uint64_t and double. */
static wt_status convert_number(const char *name, long double number, const wt_type_info *type, void *to) {
    if (type->kind == WT_OPAQUE)
        return wt_refuse("%s is a struct: give it with wt_host_value or wt_device_value", name);
    if (type->kind == WT_FLOAT)
        wt_store_real(type, to, number);
    else if (number >= (long double)wt_least(type) && number <= (long double)wt_greatest(type) &&
             number == (long double)(wt_wide)number)
        wt_store_integer(type, to, (wt_wide)number);
    else
        return wt_refuse("%s is %.20Lg, which %s cannot hold", name, number, type->name);
    return WT_OK;
}

wt_status wt_take_scalar(wt_call *call, const char *name, const wt_scalar *scalar, wt_element element,
                         scalar_args *taken) {
    taken->device = NULL;
    taken->given = scalar->kind != 0;
    switch (scalar->kind) {
    case 0:
        return WT_OK;
    case WT_SCALAR_INT:
    case WT_SCALAR_UINT:
    case WT_SCALAR_REAL:
        return convert_number(name, wt_scalar_number(scalar), element.info, taken->words);
    case WT_SCALAR_HOST:
        if (!scalar->as.pointer)
            return wt_refuse("%s points to NULL", name);
        memcpy(taken->words, scalar->as.pointer, element.size);
        return WT_OK;
    case WT_SCALAR_DEVICE:
        taken->device = scalar->as.pointer;
        return wt_take_array(call, name, taken->device, 1, element, WT_READ | WT_SAME_SCALAR);
    default:
        return wt_refuse("%s is no scalar: make it with wt_int, wt_uint, wt_real, wt_host_value or wt_device_value",
                         name);
    }
}
