// Joins the partial results that several blocks have for the same groups, in an order that does not depend on who does
// it. A team of lanes takes each group, and is as small as it can be if each lane is to load its parts all at once.
//@ include("aggregate/operators.cu")

// Partial results that were written before a signal, or by an earlier kernel.
template <class Operand> struct plain_partials {
    typedef Operand place, seen;

    static DEVICE seen read(const place *from) {
        return *from;
    }

    static DEVICE bool is_there(const seen &) {
        return true;
    }

    static DEVICE Operand contents(const seen &operand) {
        return operand;
    }
};

template <class Operand, class Total, u32 COUNT>
DEVICE void write_partials(Operand *to, const Total (&totals)[COUNT], u32 count) {
    write_run(to, totals, count, [](Total total, const Operand &) { return (Operand)total; });
}

// BATCH is the loads that a lane has in flight.
template <u32 BATCH> struct joiner {
    u32 parts, groups;
    u32 group_bits; // a warp takes 2 to this power of groups in a turn

    DEVICE joiner(u32 part_count, u32 group_count, u32 most_bits)
        : parts(part_count), groups(group_count),
          group_bits(min(max(__clz((int)((parts - 1) / BATCH)) - 27, 0), (int)most_bits)) {}

    DEVICE u32 turns() const {
        return ((groups - 1) >> group_bits) + 1;
    }

    // The whole warp calls it. Part k of group g is at `first` + k * `stride` + g.
    template <class Aggregate, class Partials>
    DEVICE void join(const Aggregate &aggregate, const Partials &partials, const typename Partials::place *first,
                     u32 stride, u32 turn, u32 first_group) const {
        const u32 team = 32 >> group_bits, member = lane() >> group_bits;
        const u32 group = (turn << group_bits) + (lane() & ((1 << group_bits) - 1));
        const u64 step = (u64)team * stride;
        const auto *from = first + (u64)member * stride + group;
        typename Aggregate::total total = aggregate.identity();
#pragma unroll 1
        for (i32 left = group < groups ? (i32)((parts + team - 1 - member) >> (5 - group_bits)) : 0; left > 0;
             left -= BATCH, from += BATCH * step) {
            typename Partials::seen seen[BATCH];
            for (bool are_there = false; !are_there;) {
#pragma unroll
                for (i32 k = 0; k < (i32)BATCH; k++)
                    if (k < left)
                        seen[k] = partials.read(from + k * step);
                are_there = true;
#pragma unroll
                for (i32 k = 0; k < (i32)BATCH; k++)
                    are_there &= k >= left || partials.is_there(seen[k]);
            }
#pragma unroll
            for (i32 k = 0; k < (i32)BATCH; k++)
                if (k < left)
                    total = aggregate.combine(total, partials.contents(seen[k]));
        }
        total = combine_lanes(aggregate, total, 1 << group_bits);
        if (member == 0 && group < groups)
            write_results(aggregate, first_group + group, {total}, 1);
    }
};
