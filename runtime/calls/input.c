/* Checks the fields that describe a call's items, its operator and the user's code. */
#include "runtime/calls/call.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

_Static_assert(sizeof((input_args *)0)->params == WT_MAX_PARAMS_SIZE, "the kernel's arguments hold any params");

enum { MAX_TEXT_BYTES = 1 << 20 };
#define MAX_UNREAD_BYTES (1ULL << 40)

/* The greatest power of two, up to a vector's size, that divides `bits`. */
static size_t alignment_of(uint64_t bits) {
    return (size_t)1 << __builtin_ctzll(bits | 16);
}

WT_SELDOM static wt_status take_text(wt_call *call, wt_text which, const char *name, const char *text) {
    call->signature.code[which] = text;
    call->signature.has_code = true;
    if (!*text && which != WT_TEXT_DECLARATIONS)
        return wt_refuse("%s is empty", name);
    if (strnlen(text, MAX_TEXT_BYTES + 1) > MAX_TEXT_BYTES)
        return wt_refuse("%s is longer than the limit of 1 MiB", name);
    return WT_OK;
}

wt_status wt_take_text(wt_call *call, wt_text which, const char *name, const char *text) {
    return WT_RARELY(text) ? take_text(call, which, name, text) : WT_OK;
}

WT_SELDOM static wt_status take_struct(wt_call *call, wt_text which, const char *role, const char *name, size_t size,
                                       wt_element *element) {
    if (!name || !size)
        return wt_refuse("WT_STRUCT needs code.%s_struct and code.%s_size", role, role);
    if (size > WT_MAX_STRUCT_SIZE)
        return wt_refuse("code.%s_size is %zu, above the limit of %d", role, size, WT_MAX_STRUCT_SIZE);
    *element = (wt_element){wt_type_of(WT_STRUCT), size};
    return wt_take_text(call, which, "the struct's name", name);
}

WT_SELDOM static wt_status take_struct_item(wt_call *call, const wt_input *input) {
    const wt_code *code = input->code;
    WT_TRY(take_struct(call, WT_TEXT_ITEM_STRUCT, "item", code->item_struct, code->item_size, &call->item));
    const size_t align = alignment_of((uintptr_t)input->in | input->row_stride | code->item_size);
    wt_add_number(&call->signature, "bytes", (int64_t)code->item_size);
    wt_add_number(&call->signature, "align", align == code->item_size ? 0 : (int64_t)align);
    return WT_OK;
}

static wt_status take_item(wt_call *call, const wt_input *input) {
    const wt_code *code = input->code;
    if (WT_RARELY(input->type == WT_STRUCT && code))
        return take_struct_item(call, input);
    if (code && (code->item_struct || code->item_size))
        return wt_refuse("code.item_struct and code.item_size need type WT_STRUCT");
    return wt_take_type("type", input->type, &call->item);
}

WT_SELDOM static wt_status take_params(wt_call *call, const wt_code *code, input_args *taken) {
    WT_TRY(wt_take_text(call, WT_TEXT_DECLARATIONS, "code.declarations", code->declarations));
    if (!code->params != !code->params_size)
        return wt_refuse("code.params and code.params_size go together");
    if (!code->params)
        return WT_OK;
    if (code->params_size > WT_MAX_PARAMS_SIZE)
        return wt_refuse("code.params_size is %zu, above the limit of %d: point to the rest", code->params_size,
                         WT_MAX_PARAMS_SIZE);
    if (!code->declarations)
        return wt_refuse("code.params needs a struct params in code.declarations");
    call->params = memcpy(taken->params, code->params, code->params_size);
    wt_add_number(&call->signature, "params", (int64_t)code->params_size);
    return WT_OK;
}

/* Rows that follow each other with no gap are one plain array. A gap may hold other arrays, so with one the rows after
 * the first are left to wt_run. */
WT_SELDOM static wt_status take_rows(wt_call *call, const wt_input *input, wt_element item, input_args *taken) {
    const uint64_t length = input->row_length, stride = input->row_stride;
    if (!length != !stride)
        return wt_refuse("row_length and row_stride go together");
    if (length > WT_MAX_COUNT || stride < length * item.size)
        return wt_refuse("row_stride is %" PRIu64 " bytes, less than a row of row_length items", stride);
    if (item.info->size && stride & (item.info->size - 1))
        return wt_refuse("row_stride is %" PRIu64 " bytes, no multiple of the %zu-byte elements", stride,
                         item.info->size);

    const bool rows = stride > length * item.size && input->count > length;
    if (rows && input->count / length > WT_MAX_COUNT * 16 / stride)
        return wt_refuse("row_stride is %" PRIu64 " bytes, which puts the last row beyond any memory", stride);
    wt_add_number(&call->signature, "rows", rows);
    call->rows = rows ? input : NULL;
    taken->row_length = length;
    taken->row_stride = stride;
    return WT_OK;
}

static wt_status take_items(wt_call *call, const wt_input *input, input_args *taken) {
    const wt_element item = {call->item.info, call->item.size * (input->channels ?: 1)};
    if (WT_RARELY(input->row_length || input->row_stride))
        WT_TRY(take_rows(call, input, item, taken));
    const uint64_t read = WT_RARELY(input->unread) ? 0 : WT_RARELY(call->rows) ? input->row_length : input->count;
    return wt_take_array(call, "in", input->in, read, item, WT_READ | WT_SAME_ITEMS);
}

WT_SELDOM static wt_status take_validity(wt_call *call, const wt_input *input, input_args *taken) {
    const void *bits = input->validity;
    uint64_t first_bit = input->validity_first_bit;
    WT_TRY(wt_take_bits(call, "validity", &bits, &first_bit, input->count, WT_READ));
    wt_add_number(&call->signature, "nullable", 1);
    taken->validity = bits;
    taken->validity_first_bit = first_bit;
    return WT_OK;
}

wt_status wt_take_device_count(wt_call *call, const uint64_t *device_count, input_args *taken) {
    if (WT_RARELY(device_count)) {
        taken->device_count = (const u64 *)device_count;
        wt_add_number(&call->signature, "device_count", 1);
        return wt_take_word(call, "device_count", device_count, WT_READ | WT_SAME_COUNT);
    }
    return WT_OK;
}

static wt_status take_input(wt_call *call, const wt_input *input, input_args *taken) {
    WT_TRY(take_item(call, input));
    call->result = call->item;
    wt_add_word(&call->signature, "type", call->item.info->name);
    if (input->count > WT_MAX_COUNT)
        return wt_refuse("count is %" PRIu64 ", above the limit of 2^44", input->count);
    taken->items = input->in;
    taken->count = input->count;
    WT_TRY(take_items(call, input, taken));
    if (WT_RARELY(input->validity)) /* Arrow leaves the bitmap out of a column with no nulls, whatever its offset */
        WT_TRY(take_validity(call, input, taken));
    WT_TRY(wt_take_device_count(call, input->device_count, taken));
    const wt_code *code = input->code;
    if (WT_RARELY(code && (code->declarations || code->params || code->params_size)))
        return take_params(call, code, taken);
    return WT_OK;
}

static bool is_in_name(char letter) {
    return isalnum((unsigned char)letter) || letter == '_';
}

/* Whether the code has `x` as a name of its own, and not as a member such as p.x. A use that this misses, as through a
 * macro, does not compile. */
static bool names_item(const char *text) {
    for (const char *at = text; (at = strchr(at, 'x')); at++) {
        if (is_in_name(at[1]) || (at > text && is_in_name(at[-1])))
            continue;
        const char *before = at;
        while (before > text && isspace((unsigned char)before[-1]))
            before--;
        const bool after_arrow = before - text >= 2 && before[-2] == '-' && before[-1] == '>';
        if (!after_arrow && (before == text || before[-1] != '.'))
            return true;
    }
    return false;
}

/* With no items and a type, a NULL `in` says nothing of what the code reads, so that call stays an ordinary one. */
WT_SELDOM static wt_status take_input_without_items(wt_call *call, const wt_input *input, input_args *taken) {
    if ((!input->count && input->type) || input->row_length)
        return take_input(call, input, taken);
    if (names_item(input->reader))
        return input->count ? wt_refuse("in is NULL, and the code names x, which is the item")
                            : take_input(call, input, taken);
    wt_input indices = *input;
    indices.type = input->type ?: WT_U8;
    indices.unread = true;
    wt_add_number(&call->signature, "no_in", 1);
    WT_TRY(take_input(call, &indices, taken));
    /* Kernels number their tiles in 32 bits, which no array in memory can overflow. */
    if (input->count > MAX_UNREAD_BYTES / call->item.size)
        return wt_refuse("count is %" PRIu64 ", above the limit for a NULL in: 2^40 bytes of items", input->count);
    return WT_OK;
}

wt_status wt_take_input(wt_call *call, const wt_input *input, input_args *taken) {
    if (WT_RARELY(input->reader && !input->in))
        return take_input_without_items(call, input, taken);
    return take_input(call, input, taken);
}

void wt_add_out_align(wt_call *call, uintptr_t outputs) {
    const size_t align = alignment_of(outputs | call->result.size);
    if (WT_RARELY(call->result.info->kind == WT_OPAQUE) && align < alignment_of(call->result.size))
        wt_add_number(&call->signature, "out_align", (int64_t)align);
}

static wt_status take_result(wt_call *call, wt_type out_type, uintptr_t addresses, const wt_code *code) {
    const bool own_struct = WT_RARELY(code->out_struct || code->out_size);
    if (WT_RARELY(out_type == WT_STRUCT) && (own_struct || call->item.info->kind != WT_OPAQUE))
        WT_TRY(take_struct(call, WT_TEXT_OUT_STRUCT, "out", code->out_struct, code->out_size, &call->result));
    else if (own_struct)
        return wt_refuse("code.out_struct and code.out_size need out_type WT_STRUCT");
    else if (out_type && out_type != WT_STRUCT)
        WT_TRY(wt_take_type("out_type", out_type, &call->result));

    const wt_element item = call->item, result = call->result;
    if (result.info != item.info || own_struct) {
        wt_add_word(&call->signature, "out", result.info->name);
        wt_add_number(&call->signature, "out_bytes", (int64_t)code->out_size);
        if (!code->map && (item.info->kind == WT_OPAQUE || result.info->kind == WT_OPAQUE))
            return wt_refuse("code.map is needed to turn an item into out_type when either is a struct");
        if (!code->map && item.info->kind == WT_FLOAT && result.info->kind != WT_FLOAT)
            return wt_refuse("out_type is %s, and floats are never turned into integers", result.info->name);
        if (!code->map && result.size < item.size)
            return wt_refuse("out_type is %s, narrower than type %s", result.info->name, item.info->name);
    }
    wt_add_out_align(call, addresses);
    return WT_OK;
}

static wt_status check_built_in(const wt_call *call, wt_op op, wt_type out_type, const wt_code *code) {
    const wt_type_info *result = call->result.info;
    if (code->op || code->identity || code->commutative)
        return wt_refuse("code.op, code.identity and code.commutative need op WT_CUSTOM");
    if (result->kind == WT_OPAQUE)
        return wt_refuse("op is %s, which a struct lacks: use WT_CUSTOM", wt_op_name(op));
    if (result->kind == WT_FLOAT && (op == WT_AND || op == WT_OR || op == WT_XOR))
        return wt_refuse("op is %s, which %s lacks", wt_op_name(op), result->name);
    if (!out_type && (op == WT_SUM || op == WT_PRODUCT) && wt_is_integer(result) && result->size <= 2)
        return wt_refuse("out_type is required for a %s of %s, which soon overflows", wt_op_name(op), result->name);
    return WT_OK;
}

wt_status wt_take_operator(wt_call *call, wt_op op, wt_type out_type, uintptr_t outputs, const wt_scalar *init,
                           const wt_code *code) {
    const char *name = wt_op_name(op);
    if (!name)
        return op == WT_COUNT ? wt_refuse("op is count, which only wt_aggregate has")
               : op           ? wt_refuse("op is %d, which is no operator", op)
                              : wt_refuse("op is required");
    wt_add_word(&call->signature, "op", name);
    const void *device_init = WT_RARELY(init->kind == WT_SCALAR_DEVICE) ? init->as.pointer : NULL;
    WT_TRY(take_result(call, out_type, outputs | (uintptr_t)device_init, code));
    WT_TRY(wt_take_text(call, WT_TEXT_MAP, "code.map", code->map));
    wt_add_number(&call->signature, "map", code->map != NULL);
    if (!WT_RARELY(op == WT_CUSTOM))
        return check_built_in(call, op, out_type, code);

    if (!code->op || !code->identity)
        return wt_refuse("WT_CUSTOM needs code.op and code.identity");
    wt_add_number(&call->signature, "commutes", code->commutative);
    WT_TRY(wt_take_text(call, WT_TEXT_OP, "code.op", code->op));
    return wt_take_text(call, WT_TEXT_IDENTITY, "code.identity", code->identity);
}

uintptr_t wt_rows_end(const wt_call *call) {
    const wt_input *input = call->rows;
    const uint64_t size = call->item.size * (input->channels ?: 1), last = input->count - 1;
    return (uintptr_t)input->in + last / input->row_length * input->row_stride + (last % input->row_length + 1) * size;
}
