// The variant `private`, for a few groups: each thread has a total of its own for each, so nothing is atomic, and the
// order of every operation is fixed. A lone group's totals stay in registers until the end.
//@ include("aggregate/merge.cu")
//@ local aggregates = problem.query.aggregates

// Thread t's total of group g is at g * THREADS + t, so the lanes of a warp never share a bank.
template <class Aggregate> DEVICE typename Aggregate::total *totals_of(const Aggregate &) {
    return (typename Aggregate::total *)(dynamic_shared + Aggregate::TOTAL_AT * WIDTH * THREADS);
}

struct own_totals {
    //@ for number in ipairs(aggregates) do
    aggregate_$number::total lone_$number;

    DEVICE aggregate_$number::total &at(const aggregate_$number &aggregate, u32 group) {
        return WIDTH == 1 ? lone_$number : totals_of(aggregate)[group * THREADS + threadIdx.x];
    }
    //@ end
};

// A warp takes each aggregate of each group.
template <class Deliver> DEVICE void read_totals(const table_args &args, u32 groups, Deliver deliver) {
    u32 group = warp();
    each_aggregate(args, [&](auto aggregate) {
#pragma unroll 1
        for (; group < groups; group += WARPS) {
            const auto own = combine_every<WARPS, 32>(aggregate, totals_of(aggregate) + group * THREADS + lane());
            const decltype(own) total[] = {combine_lanes(aggregate, own)};
            if (lane() == 0)
                deliver(aggregate, group, total, 1);
        }
        group -= groups;
    });
}

DEVICE void aggregate_slice(const table_args &args, const partials_layout &partials) {
    prefetch_rows(args, blockIdx.x);
    own_totals own = {};
    each_aggregate(args, [&](auto aggregate) {
#pragma unroll 8
        for (u32 group = 0; group < WIDTH; group++)
            own.at(aggregate, group) = aggregate.identity();
    });
    table_merge merge = {args, partials};
    enter_kernel();
    merge.start();
    open_table(args);
    walk_tiles<$ahead>(args, merge.slice, [&](const tile_rows &held) {
        each_row([&](u32 row) {
            // Unless a filter makes dropped rows likely, adding the identity is quicker than a branch round them.
            const bool counts = held.counts(row);
            if ($(problem.query.where ~= nil) && !counts)
                return;
            each_aggregate(args, [&](auto aggregate) {
                auto &total = own.at(aggregate, counts ? held.groups[row] : 0);
                total = aggregate.combine(total, counts ? aggregate.read(held, row) : aggregate.identity());
            });
        });
        return true;
    });
    if (WIDTH == 1)
        each_aggregate(args, [&](auto aggregate) { totals_of(aggregate)[threadIdx.x] = own.at(aggregate, 0); });
    merge.finish(false, [&](auto deliver) { read_totals(args, merge.slice.count, deliver); });
}
