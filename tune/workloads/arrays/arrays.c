/* The workload of wt_reduce_arrays. */
#include "described/arrays/job.h"
#include "runtime/base/error.h"
#include "templates/common/args.h"
#include "tune/cli/memory.h"
#include "tune/workloads/arrays/listing.h"

#include "templates/arrays/list.h"

#include <math.h>

enum { SIZES_MIXED, SIZES_EVEN, SIZES_GIANT };

/* The list follows from the count and not the seed, since a graph that keeps it may be replayed on another seed's data.
 */
static double weight_of(const job *self, int sizes, uint64_t index, uint64_t count) {
    if (sizes == SIZES_MIXED)
        return job_random(self->count + 7, index) % 32 || index == 0 ? exp2(20 * job_uniform(self->count + 8, index))
                                                                     : 0;
    return sizes == SIZES_GIANT && index == self->count % count ? 20.0 * (double)count : 1;
}

/* An array that is not `apart` starts at a multiple of 16 items, as one from an allocator does. */
static void cut_pieces(const job *self, listing *own, int sizes, bool apart) {
    const uint64_t count = own->shape.arrays_in_all;
    double all = 0, so_far = 0;
    for (uint64_t k = 0; k < count; k++)
        all += weight_of(self, sizes, k, count);
    for (uint64_t k = 0, first = 0; k < count; k++) {
        so_far += weight_of(self, sizes, k, count);
        const uint64_t cut = (uint64_t)(so_far / all * (double)self->count);
        const uint64_t end = k + 1 == count ? self->count : MIN(self->count, apart ? cut : cut / 16 * 16);
        const uint64_t skipped = apart ? MIN(end - first, job_random(self->count + 9, k) % 4) : 0;
        own->pieces[k] = (struct listed_piece){first + skipped, end - first - skipped};
        if (own->shape.small)
            own->pieces[k].count = MIN(own->pieces[k].count, SMALL_ARRAY_BYTES / own->with.item_size);
        first = end;
    }
}

static wt_status define(job *self) {
    static const char *const sizes[] = {"mixed", "even", "giant", NULL};
    listing *own = self->state;
    WT_TRY(combiner_define(self, &own->with));
    own->shape = arrays_read(self);
    own->shape.each |= !own->shape.total;
    own->shape.result = combiner_result(&own->with);
    own->shape.arrays_in_all = (uint64_t)job_number(self, "arrays", own->shape.room ?: 20);
    own->squares = job_number(self, "squares", 0);
    if (own->shape.arrays_in_all - 1 >= LISTING_MAX_ARRAYS)
        return wt_fail(WT_BAD_ARGUMENT, "a case must have from 1 to %d arrays", LISTING_MAX_ARRAYS);
    if (own->squares && (own->with.type != WT_F32 || own->with.op != WT_SUM || own->with.code.map))
        return wt_fail(WT_BAD_ARGUMENT, "squares needs a plain sum of f32");
    if (own->squares)
        own->with.code.map = "x * x", own->with.data = DATA_REAL;
    cut_pieces(self, own, job_choice(self, "sizes", sizes), job_number(self, "apart", 0));
    combiner_declare_items(self, &own->with, self->count);
    arrays_declare(self, &own->shape);
    combiner_holds_results(&own->with, &self->arrays[OUT]);
    combiner_holds_results(&own->with, &self->arrays[OUT_TOTAL]);
    return WT_OK;
}

static void fill(job *self) {
    combiner_fill(self, &((const listing *)self->state)->with);
}

enum { PART_ITEMS = 1 << 18 };

/* Appends a piece's items to `sum`, in parts that the cores share. */
static void add_piece(const job *self, const combiner *with, struct listed_piece piece, running *sum) {
    const job_array *in = &self->arrays[IN];
    const bool squares = ((const listing *)self->state)->squares;
    const uint64_t count = howmany(piece.count, PART_ITEMS);
    running *parts = zeroed(count, sizeof *parts);
#pragma omp taskloop grainsize(1) if (count > 1)
    for (uint64_t part = 0; part < count; part++)
        for (uint64_t k = part * PART_ITEMS; k < MIN((part + 1) * PART_ITEMS, piece.count); k++) {
            const void *item = job_item(in, in->data, piece.first + k);
            running_add(with, &parts[part], squares ? &(float){*(const float *)item * *(const float *)item} : item, k);
        }
    for (uint64_t part = 0; part < count; part++)
        running_join(with, sum, &parts[part]);
    free(parts);
}

static void expect(job *self) {
    const listing *own = self->state;
    const job_array *out = &self->arrays[OUT];
    combiner with = own->with;
    with.code.map = own->squares ? NULL : with.code.map;
    running all, *pieces = zeroed(own->shape.arrays_in_all, sizeof *pieces);
#pragma omp parallel for schedule(dynamic) if (self->count > 1 << 18)
    for (uint64_t k = 0; k < own->shape.arrays_in_all; k++)
        add_piece(self, &with, own->pieces[k], &pieces[k]);
    running_start(&with, &all);
    for (uint64_t k = 0; k < own->shape.arrays_in_all; k++) {
        running each;
        running_start(&with, &each);
        running_join(&with, &each, &pieces[k]);
        running_join(&with, &all, &pieces[k]);
        if (out->name)
            running_store(&with, &each, job_item(out, out->expected, k));
    }
    if (own->shape.total)
        running_store(&with, &all, self->arrays[OUT_TOTAL].expected);
    free(pieces);
}

static wt_status call(const job *self, wt_handle *handle, void *const *device) {
    const listing *own = self->state;
    wt_items arrays[LISTING_MAX_ARRAYS];
    for (uint64_t k = 0; k < own->shape.arrays_in_all; k++)
        arrays[k] = (wt_items){job_item(&self->arrays[IN], device[IN], own->pieces[k].first), own->pieces[k].count};
    return wt_reduce_arrays(handle, &(wt_reduce_arrays_args){.type = own->with.type,
                                                             .arrays = arrays,
                                                             .array_count = own->shape.arrays_in_all,
                                                             .out = device[OUT],
                                                             .out_total = device[OUT_TOTAL],
                                                             .op = own->with.op,
                                                             .out_type = own->with.out_type,
                                                             .init = combiner_scalar(&own->with, device),
                                                             .code = own->with.code});
}

const workload arrays_workload = {.name = "arrays",
                                  .cases = arrays_cases,
                                  .state_size = sizeof(listing),
                                  .define = define,
                                  .fill = fill,
                                  .expect = expect,
                                  .call = call};
