/* Checks single fields: bit ranges, index types and scalars. */
#include "runtime/calls/call.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

_Static_assert(sizeof((scalar_args *)0)->words == WT_MAX_STRUCT_SIZE, "a scalar holds any struct");

wt_status wt_take_bits(wt_call *call, const char *name, const void **bits, uint64_t *first_bit, uint64_t count,
                       unsigned use) {
    if (*first_bit > WT_MAX_COUNT || count > WT_MAX_COUNT)
        return wt_refuse("the first bit or the count of %s is above the limit of 2^44", name);
    if (*bits)
        *bits = (const char *)*bits + *first_bit / 8;
    *first_bit %= 8;
    const uint64_t bytes = count ? (*first_bit + count + 7) / 8 : 0;
    return wt_take_array(call, name, *bits, bytes, wt_element_of(WT_U8), use);
}

/* Long double holds every int64_t, uint64_t and double, but is slow, so an integer goes round it. */
static wt_status convert_number(const char *name, const wt_scalar *scalar, const wt_type_info *type, u64 *to) {
    if (type->kind == WT_OPAQUE)
        return wt_refuse("%s is a struct: give it with wt_host_value or wt_device_value", name);
    if (type->kind == WT_FLOAT) {
        wt_store_real(type, to, wt_scalar_number(scalar));
        return WT_OK;
    }
    wt_wide whole = scalar->kind == WT_SCALAR_INT ? (wt_wide)scalar->as.integer : (wt_wide)scalar->as.natural;
    if (WT_RARELY(scalar->kind == WT_SCALAR_REAL)) {
        const double real = scalar->as.real;
        whole = fabs(real) <= 0x1p64 && floor(real) == real ? (wt_wide)real : wt_greatest(type) + 1;
    }
    const uint64_t spare_bits = 64 - 8 * type->size, raised = (uint64_t)whole << spare_bits;
    if (whole != (type->kind == WT_SIGNED ? (wt_wide)((int64_t)raised >> spare_bits) : (wt_wide)(raised >> spare_bits)))
        return wt_refuse("%s is %.20Lg, which %s cannot hold", name, wt_scalar_number(scalar), type->name);
    *to = (u64)whole; /* a kernel reads its first bytes */
    return WT_OK;
}

wt_status wt_take_scalar(wt_call *call, const char *name, const wt_scalar *scalar, wt_element element,
                         scalar_args *taken) {
    taken->device = NULL;
    taken->given = scalar->kind != 0;
    if (!scalar->kind)
        return WT_OK;
    switch (scalar->kind) {
    case WT_SCALAR_INT:
    case WT_SCALAR_UINT:
    case WT_SCALAR_REAL:
        return convert_number(name, scalar, element.info, taken->words);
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

wt_status wt_take_index_type(const char *name, wt_type type, const char *output, uint64_t greatest, wt_element *taken) {
    if (type != WT_U32 && type != WT_U64)
        return wt_refuse("%s needs %s WT_U32 or WT_U64", output, name);
    if (type == WT_U32 && greatest > UINT32_MAX)
        return wt_refuse("%s is u32, which %s could overflow: it may hold %" PRIu64, name, output, greatest);
    *taken = wt_element_of(type);
    return WT_OK;
}
