// Aggregates for a few groups: each thread has a total of its own for each, so nothing is atomic, and the order of
// every operation is fixed. A lone group's totals stay in registers until the end.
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
            const auto *totals = totals_of(aggregate) + group * THREADS + lane();
            auto even = totals[0], odd = totals[32];
#pragma unroll
            for (u32 k = 64; k < THREADS; k += 64)
                even = aggregate.combine(even, totals[k]), odd = aggregate.combine(odd, totals[k + 32]);
            const decltype(even) total[] = {combine_lanes(aggregate, aggregate.combine(even, odd))};
            if (lane() == 0)
                deliver(aggregate, group, total, 1);
        }
        group -= groups;
    });
}

KERNEL wt_aggregate(const __grid_constant__ table_args args) {
    table_merge merge(args);
    prefetch_rows(args, (u64)merge.walker * TILE);
    own_totals own = {};
    each_aggregate(args, [&](auto aggregate) {
        for (u32 group = 0; group < (WIDTH == 1 ? 1 : merge.groups); group++)
            own.at(aggregate, group) = aggregate.identity();
    });
    enter_kernel();
    merge.start();
    walk_tiles<$ahead>(args, merge.walker, merge.walkers, 0, merge.groups, [&](const tile_rows &held) {
        each_row([&](u32 row) {
            if (!held.counts(row))
                return;
            each_aggregate(args, [&](auto aggregate) {
                auto &total = own.at(aggregate, held.groups[row]);
                total = aggregate.combine(total, aggregate.read(held, row));
            });
        });
        return true;
    });
    if (WIDTH == 1)
        each_aggregate(args, [&](auto aggregate) { totals_of(aggregate)[threadIdx.x] = own.at(aggregate, 0); });
    merge.finish([&](auto deliver) { read_totals(args, merge.groups, deliver); });
}
