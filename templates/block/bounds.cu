// Where a segment lies, in problems whose field `by` is absent, `length` or `offsets`: see runtime/calls/bounds.h.
//@ include("common/base.cu")

struct bounds {
    u64 first, end;
};

// `first` and `end` are clamped to `count`, and the end is never before the first, whatever the offsets hold.
DEVICE bounds bounds_of(u64 segment, u64 count, const void *offsets, u64 length) {
    //@ if problem.by == "offsets" then
    const $problem.marks *own = (const $problem.marks *)offsets + segment;
    const u64 first = own[0] > 0 ? min((u64)own[0], count) : 0;
    return {first, own[1] > 0 ? max(min((u64)own[1], count), first) : first};
    //@ elseif problem.by == "length" then
    return {min(segment * length, count), min(segment * length + length, count)};
    //@ else
    return {0, count};
    //@ end
}
