/* A combiner's fields and data. */
#include "tune/workloads/combiner.h"

#include "runtime/base/error.h"
#include "tune/workloads/blob.h"
#include "tune/workloads/items.h"

#include <string.h>
#include <sys/param.h>

static void store_number(const wt_type_info *type, void *to, double number) {
    if (type->kind == WT_FLOAT)
        store_real(type, to, number);
    else
        store_integer(type, to, (int64_t)number);
}

static wt_status adopt_code(job *self, combiner *made) {
    if (job_number(self, "params", 0))
        return wt_fail(WT_BAD_ARGUMENT, "its code has params, which only the program can give: see wt_tune_next_call");
    job_number(self, "map", 0);
    job_number(self, "out_align", 0);
    made->code = (wt_code){.declarations = self->code[WT_TEXT_DECLARATIONS],
                           .item_struct = self->code[WT_TEXT_ITEM_STRUCT],
                           .item_size = (size_t)job_number(self, "bytes", 0),
                           .out_struct = self->code[WT_TEXT_OUT_STRUCT],
                           .out_size = (size_t)job_number(self, "out_bytes", 0),
                           .op = self->code[WT_TEXT_OP],
                           .identity = self->code[WT_TEXT_IDENTITY],
                           .commutative = job_number(self, "commutes", 0),
                           .map = self->code[WT_TEXT_MAP]};
    job_number(self, "align", 0);
    return WT_OK;
}

static void size_blobs(job *self, combiner *made) {
    wt_code *code = &made->code;
    code->item_size = (size_t)job_number(self, "bytes", 0);
    code->item_struct = blob_name(code->item_size);
    if (!job_number(self, "map", 0))
        return;
    code->map = made->no_in ? BLOB_INDEX_MAP : BLOB_MAP;
    code->out_size = (size_t)job_number(self, "out_bytes", 0);
    code->out_struct = blob_name(code->out_size);
}

static wt_status choose_code(job *self, combiner *made) {
    static const int32_t bias = COMBINER_BIAS;
    const int own = job_choice(self, "own", own_operator_names);
    if (own) {
        made->own = own == OWN_BLOB ? blob_operator(job_number(self, "commutes", 0)) : own_operator_at(own);
        made->code = made->own->code;
        made->alignment = made->own->alignment;
        made->type = made->out_type = WT_STRUCT;
    } else if (made->op == WT_CUSTOM) {
        made->code = (wt_code){.op = "a + b", .identity = "0", .commutative = job_number(self, "commutes", 1)};
    }
    if (own == OWN_BLOB)
        size_blobs(self, made);
    if (own ? made->op != WT_CUSTOM : made->type == WT_STRUCT || made->out_type == WT_STRUCT)
        return wt_fail(WT_BAD_ARGUMENT, "a struct needs both op=custom and own=NAME");
    if (!own && job_number(self, "map", 0)) {
        made->code.declarations = "struct params { int32_t bias; };";
        made->code.map = made->no_in ? "wt_result(i % 3) + wt_result(p.bias)"
                                     : "wt_result(x) * wt_result(i % 3) + wt_result(p.bias)";
        made->code.params = &bias;
        made->code.params_size = sizeof bias;
    }
    return WT_OK;
}

wt_status combiner_define(job *self, combiner *made) {
    static const char *const data_names[] = {"mixed", "real", "bits", "constant", "rising", "zeros", "far", NULL};
    static const char *const init_names[] = {"none", "host", "device", NULL};
    const char *op = job_word(self, "op", "sum");
    *made = (combiner){.op = wt_op_named(op),
                       .type = job_type(self, "type", WT_I32),
                       .data = (combiner_data)job_choice(self, "data", data_names),
                       .init = (combiner_init)job_choice(self, "init", init_names),
                       .no_in = job_number(self, "no_in", 0),
                       .ddof = (double)job_number(self, "ddof", 0)};
    made->out_type = job_type(self, "out", made->type);
    if (!made->op)
        return wt_fail(WT_BAD_ARGUMENT, "op is '%s', which is no operator", op);
    WT_TRY(job_has_code(self) ? adopt_code(self, made) : choose_code(self, made));

    made->item = wt_type_of(made->type);
    made->result = wt_type_of(made->out_type);
    made->item_size = made->item->size ?: made->code.item_size;
    made->result_size = made->result->size ?: made->code.out_size ?: made->item_size;
    if (made->item_size - 1 >= WT_MAX_STRUCT_SIZE || made->result_size - 1 >= WT_MAX_STRUCT_SIZE)
        return wt_fail(WT_BAD_ARGUMENT, "a struct must have from 1 to %d bytes", WT_MAX_STRUCT_SIZE);
    if (made->own)
        made->own->make(made->init_value, made->result_size, job_random(self->seed, UINT64_MAX - 1), 0);
    else if (made->out_type != WT_STRUCT)
        store_number(made->result, made->init_value, 3);
    if (made->init == INIT_DEVICE)
        combiner_holds_results(made,
                               job_declare_elements(self, SLOT_INIT, "init", JOB_INPUT, combiner_result(made), 1));
    return WT_OK;
}

void combiner_declare_items(job *self, const combiner *with, uint64_t length) {
    job_declare_elements(self, 0, "in", JOB_INPUT, combiner_item(with), length)->alignment = with->alignment;
}

void combiner_holds_results(const combiner *with, job_array *array) {
    array->alignment = with->alignment;
    const bool rounds = with->data != DATA_MIXED && (with->op == WT_SUM || with->op == WT_CUSTOM);
    if (wt_is_moment(with->op) && with->data == DATA_MIXED)
        array->magnitude = 1; /* a mean may be near 0 */
    if (with->result->kind == WT_FLOAT && (rounds || wt_is_moment(with->op)))
        array->tolerance = with->result->size == 2 ? 1e-2 : with->result->size == 4 ? 1e-5 : 1e-9;
}

wt_scalar combiner_scalar(const combiner *with, void *const *device) {
    if (with->init == INIT_NONE)
        return (wt_scalar){0};
    return with->init == INIT_HOST ? wt_host_value(with->init_value) : wt_device_value(device[SLOT_INIT]);
}

static bool is_extreme(wt_op op) {
    return op == WT_MIN || op == WT_MAX || op == WT_ARGMIN || op == WT_ARGMAX || op == WT_MINMAX;
}

/* Small whole numbers, whose partial sums and products all stay exact in f32. */
static int exact_number(const combiner *with, uint64_t random, uint64_t count) {
    const int sign = 1 - 2 * ((with->item->kind != WT_UNSIGNED) & (int)(random >> 63)); /* a branch would be slow */
    if (with->op == WT_PRODUCT)
        return sign * ((random >> 8) % (count + 12) < 12 ? 2 : 1);
    if (with->item->kind == WT_UNSIGNED)
        return (random >> 8) % MAX(count + 1, 1) < 1 << 21;
    return sign * (int)(1 + random % 4);
}

/* Min, max, and and or would soon reach their limits, so their items stay clear of those: see plant. */
static void mixed_item(const combiner *with, void *to, uint64_t random, uint64_t count) {
    const wt_type_info *type = with->item;
    if (is_extreme(with->op) && type->kind == WT_FLOAT)
        store_real(type, to, (double)(random >> 11) * 0x1p-52 - 1);
    else if (is_extreme(with->op))
        store_integer(type, to, wt_least(type) + 2 + random % (uint64_t)(wt_greatest(type) - wt_least(type) - 3));
    else if (with->result->kind == WT_FLOAT)
        store_number(type, to, exact_number(with, random, count));
    else if (with->op == WT_AND || with->op == WT_PRODUCT)
        store_integer(type, to, random | (with->op == WT_AND ? 15 : 1));
    else
        store_integer(type, to, with->op == WT_OR ? random & ~15ULL : random);
}

/* Puts in the few items that decide the result: often last or first, where kernels lose them, and some twice. */
static void plant(const job *self, const combiner *with, char *items) {
    const wt_type_info *type = with->item;
    for (uint64_t k = 0; k < 4; k++) {
        const uint64_t random = job_random(self->seed + self->count, k);
        const uint64_t places[] = {self->count - 1, self->count - 1, 0, (random >> 8) % self->count};
        void *to = items + places[k < 2 ? 3 : random % 4] * type->size;
        const bool low = (k % 2 == 1) == (with->op == WT_MIN || with->op == WT_ARGMIN);
        if (with->op == WT_AND || with->op == WT_OR)
            store_integer(type, to, load_integer(type, to) ^ 1 << k);
        else if (is_extreme(with->op) && (k >= 2 || random % 2) && type->kind == WT_FLOAT)
            store_real(type, to, low ? -2 : 2);
        else if (is_extreme(with->op) && (k >= 2 || random % 2))
            store_integer(type, to, low ? wt_least(type) + 1 : wt_greatest(type) - 1);
    }
}

static double zero_or_loser(const combiner *with, uint64_t random) {
    if (random % 4)
        return with->op == WT_MIN || with->op == WT_ARGMIN ? 1 : -1;
    return random >> 63 ? -0.0 : 0.0;
}

static void make_item(const job *self, const combiner *with, void *to, uint64_t index) {
    const uint64_t random = job_random(self->seed, index);
    /* Without `in`, the reference maps the item that gives what the map of the index alone does. */
    if (with->no_in && with->type == WT_STRUCT)
        memset(to, 0, with->item_size);
    else if (with->no_in)
        store_number(with->item, to, 1);
    else if (with->own)
        with->own->make(to, with->item_size, random, index + 1);
    else if (with->type == WT_STRUCT)
        memset(to, (int)(random % 64), with->item_size); /* small whether its fields are integers or floats */
    else if (with->data == DATA_MIXED)
        mixed_item(with, to, random, self->count);
    else if (with->data == DATA_CONSTANT)
        store_number(with->item, to, with->item->kind == WT_FLOAT ? 0.1 : 1);
    else if (with->data == DATA_RISING)
        store_number(with->item, to, 100.0 * (double)index / (double)self->count);
    else if (with->data == DATA_ZEROS)
        store_number(with->item, to, zero_or_loser(with, random));
    else if (with->data == DATA_FAR)
        store_number(with->item, to, 1e6 + 3.46 * job_uniform(self->seed, index));
    else if (with->data == DATA_REAL && with->item->kind == WT_FLOAT)
        store_real(with->item, to, job_uniform(self->seed, index));
    else
        store_integer(with->item, to, random);
}

/* Large inputs of plain numbers repeat. Partial sums then drift, so a longer input has a longer period. A product's few
 * twos must not come round again. */
static uint64_t period_of(const job *self, const combiner *with) {
    enum { MIDDLING_PERIOD = 16777213 };
    if (with->type == WT_STRUCT || with->data == DATA_RISING || with->op == WT_PRODUCT || self->count > 3ULL << 31)
        return UINT64_MAX;
    return self->count <= 1 << 28 ? JOB_PERIOD : MIDDLING_PERIOD;
}

void combiner_fill(const job *self, const combiner *with) {
    char *items = self->arrays[0].data;
    const uint64_t drawn = MIN(self->count, period_of(self, with));
#pragma omp parallel for if (drawn > 1 << 17)
    for (uint64_t index = 0; index < drawn; index++)
        make_item(self, with, items + index * with->item_size, index);
    job_repeat(&self->arrays[0], drawn, self->count);
    if (self->count && with->type != WT_STRUCT && !with->no_in && with->data == DATA_MIXED)
        plant(self, with, items);
    if (with->init == INIT_DEVICE)
        memcpy(self->arrays[SLOT_INIT].data, with->init_value, with->result_size);
}
