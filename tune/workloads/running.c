/* The CPU reference of every operator: a plain loop's running value. Floats run in double. */
#include "tune/cli/memory.h"
#include "tune/workloads/blob.h"
#include "tune/workloads/combiner.h"
#include "tune/workloads/items.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

/* Reads one value of `type` as the output's type. */
static void load(const combiner *with, const wt_type_info *type, const void *from, running *to) {
    uint64_t stored;
    if (type->kind == WT_OPAQUE) {
        memcpy(to->value.bytes, from, with->result_size);
    } else if (with->result->kind != WT_FLOAT) {
        to->value.integer = as_integer(with->result, (uint64_t)load_integer(type, from));
    } else if (type->kind == WT_FLOAT && (type == with->result || type->size < with->result->size)) {
        to->value.real = load_real(type, from);
    } else {
        wt_store_real(with->result, &stored,
                      type->kind == WT_FLOAT ? load_real(type, from) : (long double)load_integer(type, from));
        to->value.real = load_real(with->result, &stored);
    }
}

static void apply_map(const combiner *with, running *item) {
    uint64_t stored;
    if (with->result->kind == WT_FLOAT) {
        store_real(with->result, &stored, item->value.real * (double)(item->index % 3) + COMBINER_BIAS);
        item->value.real = load_real(with->result, &stored);
    } else {
        item->value.integer =
            as_integer(with->result, (uint64_t)item->value.integer * (item->index % 3) + COMBINER_BIAS);
    }
}

/* Whether `later` takes the place of `best`: a NaN beats any number, and a tie keeps the first. -0 is below +0 in
 * min and max, and ties with it in argmin and argmax. */
static bool beats(const combiner *with, wt_op op, const running_number *later, const running_number *best) {
    const bool least = op == WT_MIN || op == WT_ARGMIN;
    const running_number *low = least ? later : best, *high = least ? best : later;
    if (with->result->kind != WT_FLOAT)
        return low->integer < high->integer;
    if (isnan(best->real) || isnan(later->real))
        return !isnan(best->real);
    if (low->real != high->real)
        return low->real < high->real;
    return !wt_is_indexed(op) && signbit(low->real) && !signbit(high->real);
}

static void join_extremes(const combiner *with, running_number *best, const running_number *later) {
    for (int k = 0; k < 2; k++)
        if (beats(with, k ? WT_MAX : WT_MIN, &later[k], &best[k]))
            best[k] = later[k];
}

static void join_moments(struct running_moments *all, const struct running_moments *later) {
    const double shift = later->base - all->base;
    all->squares += later->squares + shift * (2 * later->sum + shift * later->count);
    all->sum += later->sum + shift * later->count;
    all->count += later->count;
}

/* Gives an item the form that its operator's running value has. */
static void lift(const combiner *with, running *item) {
    if (with->op == WT_MINMAX) {
        item->value.extremes[1] = item->value.extremes[0];
    } else if (wt_is_moment(with->op)) {
        const double x = item->value.real, base = isfinite(x) ? x : 0;
        item->value.moments = (struct running_moments){base, x - base, (x - base) * (x - base), 1};
    }
}

static uint64_t wrap(wt_op op, uint64_t a, uint64_t b) {
    switch (op) {
    case WT_PRODUCT:
        return a * b;
    case WT_AND:
        return a & b;
    case WT_OR:
        return a | b;
    case WT_XOR:
        return a ^ b;
    default:
        return a + b;
    }
}

/* The room for a struct is large, and seldom used. */
static void take_over(const combiner *with, running *sum, const running *later) {
    sum->present = true;
    sum->index = later->index;
    if (with->result->kind == WT_OPAQUE)
        memcpy(sum->value.bytes, later->value.bytes, with->result_size);
    else if (with->result->kind != WT_FLOAT || with->op == WT_MINMAX)
        memcpy(sum->value.extremes, later->value.extremes, sizeof sum->value.extremes);
    else if (wt_is_moment(with->op))
        sum->value.moments = later->value.moments;
    else
        sum->value.real = later->value.real;
}

void running_join(const combiner *with, running *sum, const running *later) {
    const bool extreme = with->op == WT_MIN || with->op == WT_MAX || wt_is_indexed(with->op);
    if (!later->present)
        return;
    if (!sum->present || (extreme && beats(with, with->op, later->value.extremes, sum->value.extremes)))
        take_over(with, sum, later);
    else if (with->op == WT_MINMAX)
        join_extremes(with, sum->value.extremes, later->value.extremes);
    else if (wt_is_moment(with->op))
        join_moments(&sum->value.moments, &later->value.moments);
    else if (with->own)
        with->own->combine(sum->value.bytes, later->value.bytes, with->result_size);
    else if (!extreme && with->result->kind != WT_FLOAT)
        sum->value.integer = wrap(with->op, (uint64_t)sum->value.integer, (uint64_t)later->value.integer);
    else if (with->op == WT_PRODUCT)
        sum->value.real *= later->value.real;
    else if (!extreme)
        sum->value.real += later->value.real;
}

void running_start(const combiner *with, running *start) {
    start->present = with->init != INIT_NONE;
    start->index = UINT64_MAX;
    if (start->present) {
        load(with, with->result, with->init_value, start);
        lift(with, start);
    }
}

void running_add(const combiner *with, running *sum, const void *item, uint64_t index) {
    if (!item)
        return;
    running next;
    next.present = true;
    next.index = index;
    if (with->own && with->code.map)
        blob_map(next.value.bytes, with->result_size, item, with->item_size, index);
    else
        load(with, with->item, item, &next);
    if (!with->own && with->code.map)
        apply_map(with, &next);
    lift(with, &next);
    running_join(with, sum, &next);
}

static void store_identity(const combiner *with, wt_op op, void *result) {
    const wt_type_info *type = with->result;
    const bool least = op == WT_MIN || op == WT_ARGMIN, greatest = op == WT_MAX || op == WT_ARGMAX;
    const int plain = op == WT_PRODUCT ? 1 : op == WT_AND ? -1 : 0;
    if (with->own)
        with->own->identity(result, with->result_size);
    else if (type->kind == WT_FLOAT)
        store_real(type, result, least ? INFINITY : greatest ? -INFINITY : wt_is_moment(op) ? NAN : (float)plain);
    else
        store_integer(type, result, least ? wt_greatest(type) : greatest ? wt_least(type) : plain);
}

/* `op` has one result, which is number `k` of the combiner's. */
static void store_one(const combiner *with, const running *sum, wt_op op, int k, void *result) {
    const struct running_moments *all = &sum->value.moments;
    if (!sum->present)
        store_identity(with, op, result);
    else if (with->own)
        memcpy(result, sum->value.bytes, with->result_size);
    else if (op == WT_MEAN)
        store_real(with->result, result, all->base + all->sum / all->count);
    else if (op == WT_VARIANCE)
        store_real(with->result, result,
                   (all->squares - all->sum * all->sum / all->count) / MAX(all->count - with->ddof, 0));
    else if (with->result->kind == WT_FLOAT)
        store_real(with->result, result, sum->value.extremes[k].real);
    else
        store_integer(with->result, result, sum->value.extremes[k].integer);
}

void running_store(const combiner *with, const running *sum, void *result) {
    const wt_op op = with->op;
    store_one(with, sum, op == WT_MINMAX ? WT_MIN : op == WT_MEAN_VARIANCE ? WT_MEAN : op, 0, result);
    if (wt_output_count(op) == 2)
        store_one(with, sum, op == WT_MINMAX ? WT_MAX : WT_VARIANCE, 1, (char *)result + with->result_size);
}

enum { STRETCHES = 64, SHARED_ITEMS = 1 << 17, ROWS_AHEAD = 8 };

/* The rows from `first` to `end`. With `is_plain`, there are no nulls and no gaps. */
static inline void walk_rows(const running_lines *lines, const combiner *with, bool is_plain, uint64_t first,
                             uint64_t end, running *restrict sums, char *restrict results) {
    const char *items = lines->owner->arrays[0].data;
    const uint64_t origin = lines->first, step = lines->step, count = lines->count;
    const bool before = results && lines->exclusive, after = results && !lines->exclusive;
    for (uint64_t row = first; row < end; row++) {
        const uint64_t start = origin + row * step;
        if (step > 1 && row + ROWS_AHEAD < end) /* the processor does not look so far ahead */
            __builtin_prefetch(items + (start + ROWS_AHEAD * step) * with->item_size);
        for (uint64_t line = 0, place = start; line < count; line++, place++) {
            if (before)
                running_store(with, &sums[line], results + place * with->result_size);
            running_add(with, &sums[line],
                        is_plain ? items + place * with->item_size : extent_item(lines->owner, lines->extent, place),
                        place);
            if (after)
                running_store(with, &sums[line], results + place * with->result_size);
        }
    }
}

static const wt_type_info bf16 = {"bf16", 2, WT_FLOAT, 7}, f32 = {"f32", 4, WT_FLOAT, 23},
                          f64 = {"f64", 8, WT_FLOAT, 52};

/* The same loop runs several times as fast where the compiler knows the operator and the type. */
#define WALK_IF_KNOWN(known_op, info, bytes)                                                                           \
    if (is_plain && op == (known_op) && with->item->size == (bytes) &&                                                 \
        with->item->fraction_bits == (info).fraction_bits) {                                                           \
        static const combiner known = {known_op, .item = &(info), .result = &(info), .item_size = (bytes),             \
                                       .result_size = (bytes)};                                                        \
        walk_rows(lines, &known, true, first, end, sums, results);                                                     \
        return;                                                                                                        \
    }

__attribute__((flatten, noinline)) static void walk_stretch(const running_lines *lines, uint64_t first, uint64_t end,
                                                            running *restrict sums, const job_array *out) {
    const combiner *with = lines->with;
    const wt_op op = with->op == WT_CUSTOM ? WT_SUM : with->op;
    const bool is_plain =
        with->item == with->result && !with->code.map && !lines->extent->nullable && !lines->extent->row_length;
    char *results = out ? out->expected : NULL;
    WALK_IF_KNOWN(WT_SUM, f32, 4)
    WALK_IF_KNOWN(WT_SUM, bf16, 2)
    WALK_IF_KNOWN(WT_SUM, f64, 8)
    WALK_IF_KNOWN(WT_ARGMAX, f32, 4)
    WALK_IF_KNOWN(WT_ARGMAX, bf16, 2)
    WALK_IF_KNOWN(WT_MEAN_VARIANCE, f32, 4)
    WALK_IF_KNOWN(WT_MEAN_VARIANCE, bf16, 2)
    walk_rows(lines, with, false, first, end, sums, results);
}

void running_walk(const running_lines *lines, running *sums) {
    const uint64_t count = lines->count, length = lines->length;
    if (length * count < MAX(SHARED_ITEMS, lines->owner->count / 16)) {
        walk_stretch(lines, 0, length, sums, lines->out);
        return;
    }
    running *parts = zeroed(STRETCHES * count, sizeof *parts);
#pragma omp taskloop grainsize(1)
    for (uint64_t stretch = 0; stretch < STRETCHES; stretch++)
        walk_stretch(lines, length * stretch / STRETCHES, length * (stretch + 1) / STRETCHES, parts + stretch * count,
                     NULL);
    for (uint64_t k = 0; k < STRETCHES * count; k++) {
        const running before = sums[k % count];
        running_join(lines->with, &sums[k % count], &parts[k]);
        parts[k] = before;
    }
#pragma omp taskloop grainsize(1)
    for (uint64_t stretch = 0; stretch < (lines->out ? STRETCHES : 0); stretch++)
        walk_stretch(lines, length * stretch / STRETCHES, length * (stretch + 1) / STRETCHES, parts + stretch * count,
                     lines->out);
    free(parts);
}
