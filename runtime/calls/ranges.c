#include "runtime/calls/ranges.h"

#include "runtime/calls/call.h"

#include <inttypes.h>

/* A trail is a hash of the plans that were met, in order. */
static _Thread_local uint64_t prepared_trail;

static uint64_t extend(uint64_t trail, uint64_t next) {
    return ((trail ^ trail >> 29) + next) * 0x9e3779b97f4a7c15;
}

WT_SELDOM void wt_note_prepared(const void *plan) {
    prepared_trail = extend(prepared_trail, (uintptr_t)plan);
}

typedef struct search {
    wt_handle *handle;
    wt_prepare_once *prepare;
    const void *args;
    const wt_size_range *range; /* the one being searched */
    size_t inner_ranges;        /* that follow it */
} search;

typedef struct sample {
    uint64_t size, trail;
} sample;

static wt_status cover(const search *self, uint64_t *trail);

// NOLINTBEGIN(misc-no-recursion): as deep as the ranges' bits
static wt_status take_sample(const search *self, sample *at) {
    *self->range->size = at->size;
    if (self->inner_ranges)
        return cover(&(search){self->handle, self->prepare, self->args, self->range + 1, self->inner_ranges - 1},
                     &at->trail);
    prepared_trail = 0;
    const wt_status status = self->prepare(self->handle, self->args);
    at->trail = prepared_trail;
    return status;
}

/* A plan serves one run of sizes, so two near sizes that have the same need nothing between them. */
static wt_status cover_between(const search *self, sample low, sample high, uint64_t *trail) {
    const uint64_t step = self->range->step, steps = (high.size - low.size) / step;
    if (steps <= 1 || (low.trail == high.trail && high.size <= 2 * low.size)) {
        *trail = low.trail == high.trail ? *trail : extend(*trail, low.trail);
        return WT_OK;
    }
    sample middle = {low.size + steps / 2 * step, 0};
    WT_TRY(take_sample(self, &middle));
    WT_TRY(cover_between(self, middle, high, trail));
    return cover_between(self, low, middle, trail);
}

/* From the top down, so that scratch seldom grows twice. */
static wt_status cover(const search *self, uint64_t *trail) {
    const wt_size_range *range = self->range;
    sample high = {*range->size, 0}, low = {range->least, 0};
    WT_TRY(take_sample(self, &high));
    *trail = high.trail;
    wt_status status = take_sample(self, &low);
    if (status == WT_OK)
        status = cover_between(self, low, high, trail);
    if (status != WT_OK)
        return wt_fail(status, "with %s at %" PRIu64 ": %s", range->name, *range->size, wt_message());
    *range->size = high.size;
    return WT_OK;
}
// NOLINTEND(misc-no-recursion)

WT_SELDOM wt_status wt_prepare_ranges(wt_handle *handle, wt_prepare_once *prepare, const void *args,
                                      const wt_size_range *ranges, size_t range_count) {
    for (const wt_size_range *range = ranges; range < ranges + range_count; range++)
        if (range->least > *range->size)
            return wt_refuse("the range of %s starts at %" PRIu64 ", above its end of %" PRIu64, range->name,
                             range->least, *range->size);
    uint64_t trail;
    WT_TRY(cover(&(search){handle, prepare, args, ranges, range_count - 1}, &trail));
    return prepare(handle, args); /* so that wt_policy and wt_buffer_bytes are those of the greatest sizes */
}

WT_SELDOM wt_status wt_prepare_counts(wt_handle *handle, wt_prepare_once *prepare, const void *args, uint64_t least,
                                      uint64_t *count, wt_segments *segments, const uint64_t *inner) {
    uint64_t row = 0;
    const bool has_rows = segments && !__builtin_mul_overflow(segments->length, inner && *inner ? *inner : 1, &row) &&
                          row && least % row == 0 && *count % row == 0;
    const wt_size_range ranges[] = {{"count", count, least, has_rows ? row : 1},
                                    {"segments.count", segments ? &segments->count : NULL, 1, 1}};
    return wt_prepare_ranges(handle, prepare, args, ranges, segments && segments->count ? 2 : 1);
}
