#include "runtime/calls/bounds.h"

#include <inttypes.h>
#include <sys/param.h>

wt_status wt_check_offsets(const wt_segments *segments, wt_element *offset) {
    WT_TRY(wt_take_type("segments.offset_type", segments->offset_type, offset));
    if (!wt_is_integer(offset->info) || offset->size < 4)
        return wt_refuse("segments.offset_type is %s, and must be a 32- or 64-bit integer", offset->info->name);
    if (segments->count > WT_MAX_COUNT)
        return wt_refuse("segments.count is %" PRIu64 ", above the limit of 2^44", segments->count);
    return WT_OK;
}

static wt_status take_offsets(const wt_segments *segments, wt_bounds *taken) {
    WT_TRY(wt_check_offsets(segments, &taken->marks));
    taken->by = WT_BY_OFFSETS;
    taken->segments = segments->count;
    taken->boundaries = segments->count ? segments->count + 1 : 0;
    return WT_OK;
}

wt_status wt_take_bounds(const wt_segments *segments, uint64_t count, wt_bounds *taken) {
    const bool by_offsets = segments->offsets || segments->offset_type;
    *taken = (wt_bounds){.by = WT_WHOLE, .segments = 1};
    if (segments->keys || segments->key_type)
        return wt_refuse("this call has no segments.keys: give segments.offsets or segments.length");
    if (by_offsets && segments->length)
        return wt_refuse("give one of segments.offsets and segments.length, not both");
    if (by_offsets)
        return take_offsets(segments, taken);
    if (segments->count)
        return wt_refuse("segments.count goes with segments.offsets alone");
    if (segments->length) {
        taken->by = WT_BY_LENGTH;
        taken->length = MIN(segments->length, MAX(count, 1));
        taken->segments = howmany(count, taken->length);
    }
    return WT_OK;
}
