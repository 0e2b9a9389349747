// Joins the partial results that several blocks have for the same groups, in a fixed order: for merge.cu and
// buckets.cu.
//@ include("aggregate/operators.cu")

// Partial results that were written before a signal, or by an earlier kernel.
template <class Operand> struct plain_partials {
    const Operand *first;

    DEVICE explicit plain_partials(const Operand *start) : first(start) {}

    DEVICE void skip(u64 places) {
        first += places;
    }

    DEVICE Operand read() const {
        return *first;
    }

    static DEVICE bool is_there(const Operand &) {
        return true;
    }

    static DEVICE Operand contents(const Operand &operand) {
        return operand;
    }
};

template <class Operand, class Total, u32 COUNT>
DEVICE void write_partials(Operand *to, const Total (&totals)[COUNT], u32 count) {
    write_run(to, totals, count, [](Total total, const Operand &) { return (Operand)total; });
}

// Each aggregate has a team of threads, which it shares with others only if there are more aggregates than warps.
constexpr u32 JOIN_TEAM = $geometry.join_team, JOIN_TEAMS = THREADS / JOIN_TEAM;

// The whole block calls it for up to SPAN groups, once dynamic shared memory is free. Part k of group g is at
// k * `stride` + g in `partials_of(aggregate)`, and a thread has BATCH in flight. It calls
// `deliver(aggregate, g, {total})`.
template <u32 SPAN, u32 BATCH, class PartialsOf, class Deliver>
DEVICE void join_partials(const table_args &args, u32 parts, u32 stride, u32 groups, PartialsOf partials_of,
                          Deliver deliver) {
    constexpr u32 MEMBERS = JOIN_TEAM / SPAN, ROW = SPAN < 32 ? 32 : SPAN;
    const u32 own = threadIdx.x % JOIN_TEAM, group = own % SPAN;
    const auto is_mine = [](auto aggregate) { return aggregate.INDEX % JOIN_TEAMS == threadIdx.x / JOIN_TEAM; };
    const auto totals_of = [](auto aggregate) {
        return (typename decltype(aggregate)::total *)(dynamic_shared + aggregate.INDEX * 8 * JOIN_TEAM);
    };
    each_aggregate(args, [&](auto aggregate) {
        if (JOIN_TEAMS > 1 && !is_mine(aggregate))
            return;
        auto partials = partials_of(aggregate);
        partials.skip((u64)(own / SPAN) * stride + group);
        typename decltype(aggregate)::total total = aggregate.identity();
#pragma unroll 1
        for (i32 left = group < groups ? parts - own / SPAN : 0; left > 0; left -= BATCH * MEMBERS) {
            const auto is_part = [&](u32 k) { return k == 0 || (i32)(k * MEMBERS) < left; };
            decltype(partials.read()) seen[BATCH] = {};
            auto next = partials;
            for (bool are_there = false; !are_there;) {
                next = partials, are_there = true;
                each_below<BATCH>([&](u32 k) {
                    if (is_part(k))
                        seen[k] = next.read();
                    next.skip((u64)MEMBERS * stride);
                });
                each_below<BATCH>([&](u32 k) { are_there &= !is_part(k) || partials.is_there(seen[k]); });
            }
            each_below<BATCH>([&](u32 k) {
                if (aggregate.KIND != CUSTOM || is_part(k))
                    total = aggregate.combine(total, partials.contents(seen[k]));
            });
            partials = next;
        }
        totals_of(aggregate)[own] = combine_lanes(aggregate, total, SPAN);
    });
    __syncthreads();
    if (own >= min(SPAN, groups))
        return;
    each_aggregate(args, [&](auto aggregate) {
        if (JOIN_TEAMS > 1 && !is_mine(aggregate))
            return;
        const typename decltype(aggregate)::total total[] = {
            combine_every<JOIN_TEAM / ROW, ROW>(aggregate, totals_of(aggregate) + group)};
        deliver(aggregate, group, total);
    });
}
