// The payload: values and indices, which follow the keys. A value moves in slices of 4 or 8 bytes, so that a large one
// needs no more shared memory than a small one.
//@ include("sort/base.cu")

typedef u$(8 * problem.unit_bytes) value_unit; // as much as the values' alignment allows
typedef u$(8 * problem.slice_bytes) value_slice;
typedef u$(8 * geometry.staged_bytes) staged; // holds a slice or an index, in shared memory

constexpr u32 SLICE_UNITS = $problem.slice_units, VALUE_UNITS = VALUE_BYTES / sizeof(value_unit);

// `unit` is the slice's first.
DEVICE value_slice load_slice(const u8 *values, u64 item, u32 unit) {
    value_slice slice = 0;
#pragma unroll
    for (u32 k = 0; k < SLICE_UNITS; k++)
        if (k == 0 || unit + k < VALUE_UNITS)
            slice |= (value_slice)((const value_unit *)values)[item * VALUE_UNITS + unit + k]
                     << 8 * sizeof(value_unit) * k;
    return slice;
}

DEVICE void store_slice(u8 *values, u64 item, u32 unit, value_slice slice) {
#pragma unroll
    for (u32 k = 0; k < SLICE_UNITS; k++)
        if (k == 0 || unit + k < VALUE_UNITS)
            ((value_unit *)values)[item * VALUE_UNITS + unit + k] = (value_unit)(slice >> 8 * sizeof(value_unit) * k);
}

// Only the last of a sort's steps may have no keys to write.
template <bool HAS_KEYS = true, class Index> DEVICE columns<Index> advanced(const columns<Index> &start, u64 items) {
    return {HAS_KEYS || start.keys ? start.keys + items : nullptr,
            VALUE_BYTES ? start.values + items * VALUE_BYTES : nullptr,
            HAS_INDICES && start.indices ? start.indices + items : nullptr};
}

DEVICE void prefetch_payload(const source &from, u32 item) {
    if (VALUE_BYTES)
        ptx_prefetch(from.values + (u64)item * VALUE_BYTES);
    if (HAS_INDICES && from.indices)
        ptx_prefetch(from.indices + item);
}

template <class Thing> struct addressed {
    position target;
    Thing thing;
};

// Moves a block's payload through `room`. The block's item i is read from `route.source(i)`, which for padding names
// some real item. Sorted place p holds item `route.origin(p)`, and is written to `route.target(p)`. Items that have no
// index yet get `first_index + i`. `from` may be `to`.
template <u32 ITEMS, class Index, class Route>
DEVICE void move_payload(const source &from, const columns<Index> &to, const share<ITEMS> &mine, position first_index,
                         staged *room, const Route &route) {
    const auto move = [&](auto load, auto store) {
        staged loaded[ITEMS] = {};
        mine.each([&](u32 k, u32 i) { loaded[k] = load(route.source(i)); });
        __syncthreads();
        mine.each([&](u32 k, u32 i) { room[i] = loaded[k]; });
        __syncthreads();
        mine.emit([&](u32 place) { return addressed<staged>{route.target(place), room[route.origin(place)]}; },
                  [&](u32, addressed<staged> own) { store(own.target, own.thing); });
    };
#pragma unroll 1
    for (u32 unit = 0; unit != ceil_div(VALUE_UNITS, SLICE_UNITS) * SLICE_UNITS; unit += SLICE_UNITS)
        move([&](u32 item) { return load_slice(from.values, item, unit); },
             [&](position item, staged slice) { store_slice(to.values, item, unit, (value_slice)slice); });
    if (HAS_INDICES && from.indices)
        move([&](u32 item) { return from.indices[item]; },
             [&](position item, staged index) { to.indices[item] = (Index)index; });
    else if (HAS_INDICES)
        mine.emit([&](u32 place) { return addressed<u32>{route.target(place), route.origin(place)}; },
                  [&](u32, addressed<u32> own) { to.indices[own.target] = (Index)(first_index + own.thing); });
}
