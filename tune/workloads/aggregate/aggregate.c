/* The aggregate workload. Its spec has device_count as in extent.h, and:
 *
 *   query      plain: one aggregate of one column; q1, q6: TPC-H's; mixed: columns, nulls, a filter and aggregates
 *              that are drawn from the number `shape`; weighted: a histogram of `groups` bins over [0, 100)
 *   groups     0 for no group; by default 8
 *   key        the keys' type: by default i32, and for a histogram's samples f32
 *   type       the values' type: by default f32, and in TPC-H f64
 *   op, out    a plain query's operator and result, by default a sum of the values' type
 *   nullable   a plain query's keys and values have nulls, or a histogram's samples
 *   edges, device_bounds, accumulate   as in the histogram workload
 *   data       the keys: uniform; zipf, with exponent 1 and key 0 the commonest; equal; rising; stray, of which a
 *              third are out of range
 *   values     of floats: signed, from -1 to 1; scaled, with a sign and a scale for each group; special, which are
 *              scaled with a few infinities and NaNs; spread, which have those too, and in every group range from
 *              2^-36 to 1, growing through the rows */
#include "described/aggregate/job.h"
#include "runtime/calls/call.h"
#include "tune/workloads/aggregate/query.h"

#include <stdio.h>
#include <string.h>

_Static_assert(SLOT_BITMAPS + QUERY_NULLABLE <= SLOT_EDGES, "a job has a slot for each array");

static int add_column(query *own, const char *name, wt_type type, bool nullable) {
    own->columns[own->column_count] = (query_column){name, name, type, nullable};
    return own->column_count++;
}

static void add_term(query *own, int column, wt_compare compare, double bound) {
    static const char *const signs[] = {[WT_LESS] = "<", [WT_LESS_EQUAL] = "<=", [WT_GREATER_EQUAL] = ">="};
    const size_t used = strlen(own->where);
    snprintf(own->where + used, sizeof own->where - used, "%s%s %s %g", used ? " && " : "",
             own->columns[column].spelled, signs[compare], bound);
    own->terms[own->term_count++] = (query_term){column, compare, bound};
}

static void add_aggregate(query *own, wt_op op, wt_type type, value_form form, int column) {
    static const char *const forms[] = {[FORM_NONE] = "",
                                        [FORM_REVENUE] = "price * discount",
                                        [FORM_DISCOUNTED] = "price * (1 - discount)",
                                        [FORM_CHARGED] = "price * (1 - discount) * (1 + tax)"};
    query_aggregate *added = &own->aggregates[own->aggregate_count++];
    *added = (query_aggregate){.op = op, .type = type, .form = form, .column = column};
    snprintf(added->value, sizeof added->value, "%s", form == FORM_COLUMN ? own->columns[column].spelled : forms[form]);
}

static wt_status define_plain(job *self, query *own) {
    static const char *const names[] = {"sum", "count", "min", "max", "custom", NULL};
    static const wt_op ops[] = {WT_SUM, WT_COUNT, WT_MIN, WT_MAX, WT_CUSTOM};
    const wt_op op = ops[job_choice(self, "op", names)];
    const wt_type type = job_type(self, "type", WT_F32), key = job_type(self, "key", WT_I32);
    const bool nullable = job_number(self, "nullable", 0);
    if (own->groups)
        add_column(own, "key", key, nullable);
    const int value = add_column(own, "value", type, nullable);
    add_aggregate(own, op, job_type(self, "out", op == WT_COUNT ? WT_U64 : type), FORM_COLUMN, value);
    return WT_OK;
}

static wt_status define_weighted(job *self, query *own) {
    const wt_type samples = job_type(self, "key", WT_F32), weights = job_type(self, "type", WT_F32);
    add_column(own, "in", samples, job_number(self, "nullable", 0));
    add_aggregate(own, WT_SUM, job_type(self, "out", weights), FORM_COLUMN, add_column(own, "weights", weights, false));
    own->accumulate = job_number(self, "accumulate", 0);
    own->has_edges = job_word(self, "edges", NULL);
    const wt_type edge = job_type(self, own->has_edges ? "edges" : "device_bounds", 0);
    own->bins = (axis){.sample = wt_type_of(samples), .bins = own->groups, .upper = 100, .edge = wt_type_of(edge)};
    if (edge)
        job_declare(self, SLOT_EDGES, "edges", JOB_INPUT, edge, own->has_edges ? own->groups + 1 : 2);
    return own->groups && edge != WT_STRUCT ? WT_OK : wt_refuse("a histogram needs bins, and edges that are numbers");
}

static wt_status define_tpch(job *self, query *own) {
    const wt_type type = job_type(self, "type", WT_F64);
    if (type != WT_F32 && type != WT_F64)
        return wt_refuse("TPC-H's type is f32 or f64");
    add_column(own, "ship_date", WT_I32, false);
    add_column(own, "discount", type, false);
    add_column(own, "quantity", type, false);
    add_column(own, "price", type, false);
    own->groups = own->kind == QUERY_Q1 ? 6 : 0;
    if (own->kind == QUERY_Q6) {
        add_term(own, SHIP_DATE, WT_GREATER_EQUAL, Q6_FIRST_DAY);
        add_term(own, SHIP_DATE, WT_LESS, Q6_END_DAY);
        add_term(own, DISCOUNT, WT_GREATER_EQUAL, 0.045);
        add_term(own, DISCOUNT, WT_LESS, 0.075);
        add_term(own, QUANTITY, WT_LESS, 24);
        add_aggregate(own, WT_SUM, type, FORM_REVENUE, 0);
        return WT_OK;
    }
    add_column(own, "tax", type, false);
    add_column(own, "return_flag", WT_U8, false);
    add_column(own, "line_status", WT_U8, false);
    add_term(own, SHIP_DATE, WT_LESS_EQUAL, Q1_LAST_DAY);
    add_aggregate(own, WT_SUM, type, FORM_COLUMN, QUANTITY);
    add_aggregate(own, WT_SUM, type, FORM_COLUMN, PRICE);
    add_aggregate(own, WT_SUM, type, FORM_DISCOUNTED, 0);
    add_aggregate(own, WT_SUM, type, FORM_CHARGED, 0);
    add_aggregate(own, WT_SUM, type, FORM_COLUMN, DISCOUNT);
    add_aggregate(own, WT_COUNT, WT_U64, FORM_NONE, 0);
    return WT_OK;
}

typedef struct shape_dice {
    uint64_t seed, throws;
} shape_dice;

static int roll(shape_dice *dice, int sides) {
    return (int)(job_random(dice->seed, dice->throws++) % (uint64_t)sides);
}

static void draw_aggregate(query *own, shape_dice *dice) {
    static const wt_op ops[] = {WT_SUM, WT_SUM, WT_SUM, WT_SUM, WT_COUNT, WT_COUNT, WT_MIN, WT_MAX, WT_CUSTOM};
    const wt_op op = ops[roll(dice, sizeof ops / sizeof *ops)];
    const int column = roll(dice, own->column_count);
    const wt_type type = own->columns[column].type;
    const bool is_integer = wt_is_integer(wt_type_of(type)), widens = roll(dice, 2);
    if (op == WT_COUNT)
        add_aggregate(own, op, widens ? WT_I64 : WT_U32, roll(dice, 2) ? FORM_COLUMN : FORM_NONE, column);
    else if (op == WT_MIN || op == WT_MAX || (is_integer && !widens))
        add_aggregate(own, op, type, FORM_COLUMN, column);
    else if (is_integer)
        add_aggregate(own, op, WT_I64, FORM_COLUMN, column);
    else
        add_aggregate(own, op, widens || op == WT_CUSTOM || type == WT_F64 ? WT_F64 : WT_F32, FORM_COLUMN, column);
}

static wt_status define_mixed(job *self, query *own) {
    static const char *const names[][2] = {{"order total", "`order total`"},
                                           {"int", "`int`"},
                                           {"i", "i"},
                                           {"*/ a`b\"\n", "`*/ a``b\"\n`"},
                                           {"max", "max"}};
    shape_dice dice = {(uint64_t)job_number(self, "shape", 0), 0};
    const wt_type key = job_type(self, "key", WT_I32);
    if (own->groups)
        add_column(own, "key", key, roll(&dice, 3) == 0);
    const int first = own->column_count, values = 1 + roll(&dice, QUERY_NULLABLE - 1);
    for (int k = 0; k < values; k++) {
        const wt_type type = WT_I8 + roll(&dice, WT_F64);
        own->columns[add_column(own, names[k][0], type, roll(&dice, 3) == 0)].spelled = names[k][1];
    }
    for (int terms = roll(&dice, 3); terms > 0; terms--) {
        const int column = first + roll(&dice, values);
        add_term(own, column, WT_GREATER_EQUAL, wt_type_of(own->columns[column].type)->kind == WT_UNSIGNED ? 99.5 : 0);
    }
    for (int count = 1 + roll(&dice, QUERY_AGGREGATES); count > 0; count--)
        draw_aggregate(own, &dice);
    return WT_OK;
}

/* Sums of one sign are held to a few roundings of their own size. Signed ones are held to those of a usual sum. */
static void set_tolerance(const job *self, const query *own, const query_aggregate *each, job_array *out) {
    const wt_type_info *type = wt_type_of(each->type);
    if (type->kind != WT_FLOAT || each->op == WT_MIN || each->op == WT_MAX)
        return;
    const bool cancels = own->values == VALUES_SIGNED && own->kind != QUERY_Q1 && own->kind != QUERY_Q6;
    out->tolerance = type->size == 8 ? 0x1p-38 : type->size == 4 ? 0x1p-21 : 2.0 / (1 << type->fraction_bits);
    out->magnitude = cancels ? 8 * __builtin_sqrt((double)self->count) : 0;
}

static wt_status define(job *self) {
    static const char *const kinds[] = {"plain", "q1", "q6", "mixed", "weighted", NULL};
    static const char *const keys[] = {"uniform", "zipf", "equal", "rising", "stray", NULL};
    static const char *const values[] = {"signed", "scaled", "special", "spread", NULL};
    query *own = self->state;
    if (job_has_code(self) || job_word(self, "weight", NULL))
        return wt_refuse("its best policy depends on its data: tune it in its program, with wt_tune_next_call");
    own->kind = (query_kind)job_choice(self, "query", kinds);
    own->keys = (key_kind)job_choice(self, "data", keys);
    own->values = (value_kind)job_choice(self, "values", values);
    own->groups = (uint64_t)job_number(self, "groups", 8);
    own->extent = extent_define(self, 0);
    if (own->groups > 1 << 30)
        return wt_refuse("groups must be from 0 to 2^30");
    static wt_status (*const definers[])(job *, query *) = {define_plain, define_tpch, define_tpch, define_mixed,
                                                            define_weighted};
    WT_TRY(definers[own->kind](self, own));

    for (int k = 0; k < own->column_count; k++) {
        const query_column *column = &own->columns[k];
        if (column->type == WT_STRUCT)
            return wt_refuse("a table's columns are no structs");
        job_declare(self, k, column->name, JOB_INPUT, column->type, self->count);
        if (column->nullable)
            job_declare(self, bitmap_slot(k), "validity", JOB_INPUT, WT_U8,
                        howmany(first_bit_of(self, k) + self->count, 8));
    }
    static const char *const results[QUERY_AGGREGATES] = {"out0", "out1", "out2", "out3",
                                                          "out4", "out5", "out6", "out7"};
    for (int k = 0; k < own->aggregate_count; k++)
        set_tolerance(self, own, &own->aggregates[k],
                      job_declare(self, SLOT_RESULTS + k, results[k], own->accumulate ? JOB_IN_PLACE : JOB_OUTPUT,
                                  own->aggregates[k].type, own->groups ?: 1));
    return WT_OK;
}

static wt_status call_histogram(const job *self, wt_handle *handle, void *const *device) {
    const query *own = self->state;
    const job_array *edges = &self->arrays[SLOT_EDGES];
    wt_histogram_args args = {.type = own->columns[0].type,
                              .in = device[0],
                              .count = self->count,
                              .out = device[SLOT_RESULTS],
                              .out_type = own->aggregates[0].type,
                              .bins = own->groups,
                              .edge_type = edges->type,
                              .device_count = device[SLOT_DEVICE_COUNT],
                              .validity = device[SLOT_VALIDITY],
                              .validity_first_bit = first_bit_of(self, 0),
                              .accumulate = own->accumulate,
                              .weights = device[1],
                              .weight_type = own->columns[1].type};
    if (own->has_edges) {
        args.edges = device[SLOT_EDGES];
    } else {
        args.lower = edges->type ? wt_device_value(device[SLOT_EDGES]) : wt_int(0);
        args.upper = edges->type ? wt_device_value(job_item(edges, device[SLOT_EDGES], 1)) : wt_int(100);
    }
    return wt_histogram(handle, &args);
}

static wt_status call(const job *self, wt_handle *handle, void *const *device) {
    const query *own = self->state;
    if (own->kind == QUERY_WEIGHTED)
        return call_histogram(self, handle, device);
    wt_column columns[QUERY_COLUMNS];
    for (int k = 0; k < own->column_count; k++)
        columns[k] = (wt_column){.name = own->columns[k].name,
                                 .type = own->columns[k].type,
                                 .in = device[k],
                                 .validity = own->columns[k].nullable ? device[bitmap_slot(k)] : NULL,
                                 .validity_first_bit = first_bit_of(self, k)};
    wt_aggregation aggregations[QUERY_AGGREGATES];
    for (int k = 0; k < own->aggregate_count; k++) {
        const query_aggregate *each = &own->aggregates[k];
        const bool is_custom = each->op == WT_CUSTOM;
        aggregations[k] = (wt_aggregation){.op = each->op,
                                           .value = *each->value ? each->value : NULL,
                                           .type = each->type,
                                           .out = device[SLOT_RESULTS + k],
                                           .combine = !is_custom                              ? NULL
                                                      : wt_is_integer(wt_type_of(each->type)) ? "a ^ b"
                                                                                              : "a + b",
                                           .identity = is_custom ? "0" : NULL};
    }
    const char *group = own->kind == QUERY_Q1 ? "return_flag * 2 + line_status" : own->groups ? "key" : NULL;
    return wt_aggregate(handle, &(wt_aggregate_args){.columns = columns,
                                                     .column_count = (size_t)own->column_count,
                                                     .count = self->count,
                                                     .where = own->term_count ? own->where : NULL,
                                                     .group = group,
                                                     .groups = own->groups,
                                                     .aggregations = aggregations,
                                                     .aggregation_count = (size_t)own->aggregate_count,
                                                     .device_count = device[SLOT_DEVICE_COUNT]});
}

const workload aggregate_workload = {.name = "aggregate",
                                     .cases = aggregate_cases,
                                     .state_size = sizeof(query),
                                     .define = define,
                                     .fill = query_fill,
                                     .expect = query_expect,
                                     .call = call};
