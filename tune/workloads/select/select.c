/* The select workload: its cases, its arrays and its calls. */
#include "described/select/job.h"
#include "runtime/base/error.h"
#include "tune/workloads/blob.h"
#include "tune/workloads/select/selection.h"

#include <sys/param.h>

static wt_status adopt_code(job *self, selection *own, size_t size) {
    if (job_number(self, "params", 0))
        return wt_fail(WT_BAD_ARGUMENT, "its code has params, which only the program can give: see wt_tune_next_call");
    own->code = (wt_code){.declarations = self->code[WT_TEXT_DECLARATIONS],
                          .item_struct = self->code[WT_TEXT_ITEM_STRUCT],
                          .item_size = size};
    own->where = self->code[WT_TEXT_WHERE];
    own->equal = self->code[WT_TEXT_EQUAL];
    return size <= WT_MAX_STRUCT_SIZE ? WT_OK : wt_fail(WT_BAD_ARGUMENT, "its struct is too large");
}

static wt_status choose_code(job *self, selection *own, size_t size, bool has_code) {
    if (size && !blob_name(size))
        return wt_fail(WT_BAD_ARGUMENT, "a struct must have from 1 to %d bytes", WT_MAX_STRUCT_SIZE);
    own->where = own->shape.test == TEST_WHERE ? own->no_in ? SELECTION_INDEX_WHERE : SELECTION_WHERE : NULL;
    own->equal = own->shape.test == TEST_UNIQUE && job_number(self, "equal", size > 0) ? SELECTION_EQUAL : NULL;
    if (own->where || own->equal || size || has_code)
        own->code = (wt_code){.declarations = BLOB_DECLARATION
                              "template <class T> uint8_t last_byte(T x) { return ((uint8_t *)&x)[sizeof x - 1]; }\n"
                              "struct params { uint32_t limit; };",
                              .item_struct = blob_name(size),
                              .item_size = size,
                              .params = &own->limit,
                              .params_size = sizeof own->limit};
    return WT_OK;
}

static void declare_arrays(job *self, selection *own, size_t struct_size) {
    static const char *const value_places[] = {"host", "device", NULL};
    static const char *const count_places[] = {"apart", "none", "device_count", NULL};
    const int count_place = job_choice(self, "out_count", count_places);
    select_shape *shape = &own->shape;
    shape->item = (wt_element){wt_type_of(own->type), struct_size ?: wt_type_of(own->type)->size};
    shape->count = self->count;
    shape->no_count = count_place == 1;
    shape->first_bit = own->shape.test == TEST_MASK ? self->seed % 23 : 0;
    job_declare_elements(self, IN, "in", JOB_INPUT, shape->item, self->count);
    select_declare(self, shape);
    if (own->shape.test == TEST_COMPARE && job_choice(self, "value", value_places))
        job_declare(self, VALUE, "value", JOB_INPUT, own->type, 1);
    if (struct_size && !job_has_code(self))
        self->arrays[IN].alignment = self->arrays[OUT].alignment = self->arrays[OUT_REJECTED].alignment = 1;

    const bool in_place = shape->in_place && !shape->no_items;
    own->out = in_place ? job_work_in_place(self, OUT, IN) : OUT;
    own->out_values = in_place && shape->values ? job_work_in_place(self, OUT_VALUES, VALUES) : OUT_VALUES;
    const bool replaces_count = count_place == 2 && own->extent.device_count;
    own->out_count = replaces_count ? job_work_in_place(self, OUT_COUNT, SLOT_DEVICE_COUNT) : OUT_COUNT;
}

wt_status selection_define(job *self, bool has_code) {
    static const char *const comparisons[] = {"less",          "less_equal", "equal", "not_equal",
                                              "greater_equal", "greater",    NULL};
    selection *own = self->state;
    own->type = job_type(self, "type", WT_I32);
    own->shape = select_read(self);
    const select_shape *shape = &own->shape;
    if (own->shape.test == TEST_BITS ||
        (own->shape.test == TEST_UNIQUE ? shape->rejects || shape->indices || shape->out_mask
                                        : shape->lengths || shape->values))
        return wt_fail(WT_BAD_ARGUMENT, "no call has these outputs with this test");
    own->data = (selection_data)job_choice(self, "data", selection_data_names);
    own->compare = own->shape.test == TEST_COMPARE ? WT_LESS + job_choice(self, "compare", comparisons) : 0;
    own->keep = (double)job_number(self, "keep", 50) / 100;
    own->run = (uint64_t)MAX(1, job_number(self, "run", 8));
    own->no_in = job_number(self, "no_in", 0);
    own->extent = extent_define(self, own->shape.test == TEST_UNIQUE || own->shape.rejects ? 0 : EXTENT_NULLS);

    /* These follow from the addresses. */
    job_number(self, "align", 0);
    job_number(self, "out_align", 0);

    const size_t size = own->type == WT_STRUCT ? (size_t)MAX(1, job_number(self, "bytes", 0)) : 0;
    WT_TRY(job_has_code(self) ? adopt_code(self, own, size) : choose_code(self, own, size, has_code));
    if (size && own->compare)
        return wt_fail(WT_BAD_ARGUMENT, "a struct cannot be compared: give another test");
    selection_choose_value(self, own);
    declare_arrays(self, own, size);
    return WT_OK;
}

static wt_status define(job *self) {
    return selection_define(self, false);
}

/* The fields that all three calls have. */
#define COMMON_FIELDS                                                                                                  \
    .type = own->type, .in = own->no_in ? NULL : device[IN], .count = self->count, .out = device[own->out],            \
    .out_count = device[own->out_count], .out_type = self->arrays[OUT_NUMBERS].type,                                   \
    .device_count = device[SLOT_DEVICE_COUNT], .code = own->code

/* Those of select and partition. */
#define TEST_FIELDS                                                                                                    \
    .out_indices = device[OUT_NUMBERS], .out_mask = device[OUT_MASK],                                                  \
    .flags = own->shape.test == TEST_FLAGS ? device[MARKS] : NULL,                                                     \
    .mask = own->shape.test == TEST_MASK ? device[MARKS] : NULL, .first_bit = own->shape.first_bit,                    \
    .compare = own->compare, .value = value, .where = own->where, .columns = columns,                                  \
    .column_count = own->columns.count

wt_status selection_call(const job *self, wt_handle *handle, void *const *device) {
    const selection *own = self->state;
    if (own->shape.test == TEST_UNIQUE)
        return wt_unique(handle, &(wt_unique_args){COMMON_FIELDS, .value_type = self->arrays[VALUES].type,
                                                   .values = device[VALUES], .out_values = device[own->out_values],
                                                   .out_lengths = device[OUT_NUMBERS], .equal = own->equal});
    wt_scalar value = {0};
    if (own->compare)
        value = device[VALUE] ? wt_device_value(device[VALUE]) : wt_host_value(&own->value);
    wt_column columns[JOB_MAX_COLUMNS];
    columns_list(&own->columns, device, columns);
    if (own->shape.rejects)
        return wt_partition(
            handle,
            &(wt_partition_args){COMMON_FIELDS, TEST_FIELDS, .out_rejected = device[OUT_REJECTED],
                                 .where_second = own->where_second,
                                 .out_second = own->out_second ? device[own->out_second] : NULL,
                                 .out_second_count = own->out_second_count ? device[own->out_second_count] : NULL});
    return wt_select(handle, &(wt_select_args){COMMON_FIELDS, TEST_FIELDS, .validity = device[SLOT_VALIDITY],
                                               .validity_first_bit = own->extent.validity_first_bit});
}

const workload select_workload = {.name = "select",
                                  .cases = select_cases,
                                  .state_size = sizeof(selection),
                                  .define = define,
                                  .fill = selection_fill,
                                  .expect = selection_expect,
                                  .call = selection_call,
                                  .bytes_read = selection_bytes_read};
