/* wt_select and wt_partition. */
#include "runtime/calls/select.h"

wt_status wt_take_width(const wt_call *call, const char *name, const void *out, wt_type out_type, uint64_t greatest,
                        int64_t *bytes) {
    if (!WT_RARELY(out))
        return out_type && call->launch.items ? wt_refuse("out_type is the type of %s, which is NULL", name) : WT_OK;
    wt_element number;
    WT_TRY(wt_take_index_type("out_type", out_type, name, call->launch.items ? greatest : 0, &number));
    *bytes = (int64_t)number.size;
    return WT_OK;
}

wt_status wt_take_moved_items(wt_call *call, const wt_code *code, uintptr_t outputs) {
    if (code->map)
        return wt_refuse("code.map has no place here: items are moved as they are");
    if (code->op || code->identity || code->commutative || code->out_struct || code->out_size)
        return wt_refuse("code.op, code.identity, code.commutative and code.out_struct have no place here");
    wt_add_out_align(call, outputs);
    return WT_OK;
}

/* A number that the items' type cannot hold was rounded to a neighbour. No item lies between the two, so only the
 * items that equal the neighbour need care: they are on its side of the number. */
WT_SELDOM static unsigned allow_for_rounding(unsigned comparison, const wt_scalar *value, const wt_type_info *type,
                                             const void *stored) {
    const long double exact = wt_scalar_number(value), rounded = wt_load_real(type, stored);
    const unsigned side = rounded > exact ? ITEM_ABOVE : rounded < exact ? ITEM_BELOW : ITEM_SAME;
    return (comparison & ~ITEM_SAME) | (comparison & side ? ITEM_SAME : 0);
}

/* After select_take, which has stored the value. */
static wt_status take_comparison(const wt_call *call, const wt_partition_args *args, select_args *kernel) {
    static const unsigned comparisons[] = {
        [WT_LESS] = ITEM_BELOW,
        [WT_LESS_EQUAL] = ITEM_BELOW | ITEM_SAME,
        [WT_EQUAL] = ITEM_SAME,
        [WT_NOT_EQUAL] = ITEM_BELOW | ITEM_ABOVE | ITEM_UNORDERED,
        [WT_GREATER_EQUAL] = ITEM_SAME | ITEM_ABOVE,
        [WT_GREATER] = ITEM_ABOVE,
    };
    if (args->compare < WT_LESS || args->compare > WT_GREATER)
        return wt_refuse("compare is %d, which is no comparison", args->compare);
    if (!args->value.kind)
        return wt_refuse("compare needs value");
    kernel->comparison = comparisons[args->compare];
    if (call->item.info->kind == WT_FLOAT && args->value.kind <= WT_SCALAR_REAL)
        kernel->comparison = allow_for_rounding(kernel->comparison, &args->value, call->item.info, kernel->value.words);
    return WT_OK;
}

/* With no items, a call that names no test is taken to have flags that are NULL. */
static wt_status name_test(const wt_partition_args *args, int *test) {
    const char *given[] = {[TEST_COMPARE] = args->compare ? "compare" : NULL,
                           [TEST_FLAGS] = args->flags ? "flags" : NULL,
                           [TEST_MASK] = args->mask ? "mask" : NULL,
                           [TEST_WHERE] = args->where ? "where" : NULL};
    *test = TEST_FLAGS;
#pragma GCC unroll 4
    for (int k = 0; k <= TEST_WHERE; k++) {
        if (given[k] && given[*test] && k != *test)
            return wt_refuse("%s and %s are both given: give one test", given[*test], given[k]);
        *test = given[k] ? k : *test;
    }
    if (args->value.kind && !args->compare)
        return wt_refuse("value needs compare");
    if (!given[*test] && args->count)
        return wt_refuse("a test is required: one of flags, mask, compare and where");
    if (args->first_bit && !args->mask && args->count)
        return wt_refuse("first_bit needs mask");
    return WT_OK;
}

wt_status wt_start_selection(wt_call *call, const char *family, const wt_partition_args *args, wt_input *input,
                             select_args *kernel, select_shape *shape) {
    *shape = (select_shape){.count = args->count, .first_bit = args->mask ? args->first_bit : 0};
    WT_TRY(name_test(args, &shape->test));
    input->in = args->in;
    input->count = args->count;
    input->device_count = args->device_count;
    input->code = &args->code;
    wt_clear_args(kernel, &kernel->value);
    wt_start_call(call, family, args->count, args->prepare);
    WT_TRY(wt_take_input(call, input, &kernel->input));
    shape->item = call->item;
    if (args->compare && call->item.info->kind == WT_OPAQUE)
        return wt_refuse("compare needs numbers, and type is WT_STRUCT: use where");
    WT_TRY(wt_take_text(call, WT_TEXT_WHERE, "where", args->where));

    shape->no_items = !args->out && !args->out_rejected && !args->out_second;
    shape->no_count = !args->out_count;
    shape->out_mask = args->out_mask != NULL;
    const uintptr_t outputs = (uintptr_t)args->out | (uintptr_t)args->out_rejected | (uintptr_t)args->out_second;
    WT_TRY(wt_take_moved_items(call, &args->code, outputs));
    return wt_take_width(call, "out_indices", args->out_indices, args->out_type, args->count - 1, &shape->indices);
}

wt_status wt_end_selection(wt_call *call, const wt_partition_args *args, bool moves_in, select_args *kernel,
                           const select_shape *shape) {
    const select_arrays arrays = {.out = moves_in ? args->out : NULL,
                                  .out_rejected = moves_in ? args->out_rejected : NULL,
                                  .out_count = args->out_count,
                                  .out_indices = args->out_indices,
                                  .out_mask = args->out_mask,
                                  .flags = args->flags,
                                  .mask = args->mask,
                                  .value = &args->value};
    WT_TRY(select_take(call, kernel, shape, &arrays));
    return args->compare ? take_comparison(call, args, kernel) : WT_OK;
}

/* `input` holds the validity alone. */
static wt_status keep_items(wt_handle *handle, const wt_partition_args *args, wt_input input, bool partitions) {
    if (WT_RARELY(args->column_count || args->where_second || args->out_second || args->out_second_count))
        return wt_keep_rows(handle, *args, input, partitions);
    const bool moves_items = args->out || args->out_rejected;
    input.unread = !args->compare && !args->where && !moves_items;
    input.reader = moves_items ? NULL : args->where;
    input.type = input.unread && !args->type ? WT_U8 : args->type;
    select_args kernel;
    select_shape shape;
    wt_call call;
    WT_TRY(wt_start_selection(&call, "select", args, &input, &kernel, &shape));
    if (!moves_items && shape.no_count && !args->out_indices && !args->out_mask && args->count)
        return wt_refuse("an output is required: any of out, out_indices, out_mask and out_count");
    if (partitions && moves_items)
        shape.rejects = args->out_rejected ? REJECTS_APART : REJECTS_BACK;
    shape.in_place = !args->compare && !args->where && args->out && args->out == args->in;
    WT_TRY(wt_end_selection(&call, args, true, &kernel, &shape));
    return wt_run(handle, &call, &kernel.scratch);
}

static wt_status partition(wt_handle *handle, const wt_partition_args *args) {
    return keep_items(handle, args, (wt_input){0}, true);
}

static wt_status select_items(wt_handle *handle, const wt_select_args *args) {
    const wt_partition_args same = {.type = args->type,
                                    .in = args->in,
                                    .count = args->count,
                                    .out = args->out,
                                    .out_count = args->out_count,
                                    .out_indices = args->out_indices,
                                    .out_type = args->out_type,
                                    .out_mask = args->out_mask,
                                    .flags = args->flags,
                                    .mask = args->mask,
                                    .first_bit = args->first_bit,
                                    .compare = args->compare,
                                    .value = args->value,
                                    .where = args->where,
                                    .device_count = args->device_count,
                                    .prepare = args->prepare,
                                    .code = args->code,
                                    .columns = args->columns,
                                    .column_count = args->column_count};
    return keep_items(handle, &same,
                      (wt_input){.validity = args->validity, .validity_first_bit = args->validity_first_bit}, false);
}

WT_DEFINE_CALL(wt_select, select_items)
WT_DEFINE_CALL(wt_partition, partition)
