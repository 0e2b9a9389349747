// A block's table of TABLE_GROUPS groups in shared memory, to which any thread may add.
//
// Sums and extremes are updated by integer atomics on 32-bit words. A group has COPIES cells, among which the lanes
// spread to avoid bank conflicts, and each word of a cell lies in a plane of its own. A user's operator may not be
// exact, so for that the warps take turns. real_cells.cu has the cells of float sums.
//@ include("aggregate/operators.cu")
//@ include("block/counting.cu")
//@ local asked = problem.query

constexpr u32 TABLE_GROUPS = $width, COPIES = $copies, PLANE = TABLE_GROUPS * COPIES;
constexpr u32 CELLS_BYTES = PLANE * $asked.cell_bytes, EXTRAS_BYTES = TABLE_GROUPS * $asked.extra_bytes;

// The whole block calls it, and each warp's `work` is done after that of the warps before it.
template <class Work> DEVICE void take_turns(Work work) {
#pragma unroll 1
    for (u32 turn = 0; turn < WARPS; turn++) {
        if (turn == warp())
            work();
        __syncthreads();
    }
}

DEVICE u32 cell_at(u32 group, u32 copy = 0) {
    return group * COPIES + (lane() + copy) % COPIES;
}

// Gives the carry.
DEVICE u32 add_word(u32 *word, u32 amount) {
    return atomicAdd(word, amount) + amount < amount;
}

template <u32 COUNT, class Visit> DEVICE void each_below(Visit visit) {
#pragma unroll
    for (u32 k = 0; k != COUNT; k++)
        visit(k);
}

template <class Aggregate> struct cells_of {
    typedef typename Aggregate::operand operand;
    static constexpr aggregate_kind KIND = Aggregate::KIND;

    static DEVICE u32 *words() {
        return (u32 *)(dynamic_shared + Aggregate::CELL_AT * PLANE);
    }

    static DEVICE operand *operands() {
        return (operand *)words();
    }

    static DEVICE void add(u32 group, operand value) {
        u32 *cell = words() + cell_at(group);
        if constexpr (KIND == EXTREME)
            atomicMax(operands() + cell_at(group), value);
        else if constexpr (sizeof value == 4)
            atomicAdd(cell, value);
        else if (const u32 high = (u32)(value >> 32) + add_word(cell, (u32)value))
            atomicAdd(cell + PLANE, high);
    }

    // For a user's operator. The whole block calls it, with a bit of `live` for each value that counts. The lanes that
    // have the same group first combine their values, each reaching twice as far at each step.
    template <u32 COUNT>
    static DEVICE void add_in_order(const Aggregate &aggregate, const u32 (&groups)[COUNT], operand (&values)[COUNT],
                                    u32 live) {
        each_below<COUNT>([&](u32 k) {
            const u32 peers = __match_any_sync(ALL_LANES, live >> k & 1 ? groups[k] : ~lane());
            live &= ~((u32)((peers & lanes_below()) != 0) << k);
#pragma unroll 1
            for (u32 next = __ffs(peers & ~lanes_below() << 1); __any_sync(ALL_LANES, next);) {
                const operand later = shuffle(values[k], next - 1);
                const u32 beyond = shuffle(next, next - 1);
                if (next)
                    values[k] = aggregate.combine(values[k], later), next = beyond;
            }
        });
        take_turns([&] {
            each_below<COUNT>([&](u32 k) {
                if (live >> k & 1)
                    operands()[groups[k]] = aggregate.combine(operands()[groups[k]], values[k]);
                __syncwarp();
            });
        });
    }

    // With CLEARS, it leaves the group as it was at first.
    template <bool CLEARS> static DEVICE operand read(const Aggregate &aggregate, u32 group) {
        constexpr bool HAS_PLANES = KIND == INTEGER_SUM && sizeof(operand) == 8;
        operand all = 0;
        each_below<KIND == CUSTOM ? 1 : COPIES>([&](u32 copy) {
            const u32 cell = KIND == CUSTOM ? group : cell_at(group, copy);
            const operand one =
                HAS_PLANES ? (operand)((u64)words()[cell + PLANE] << 32 | words()[cell]) : operands()[cell];
            all = KIND == CUSTOM ? one : aggregate.combine(all, one);
            if (CLEARS && HAS_PLANES)
                words()[cell] = words()[cell + PLANE] = 0;
            else if (CLEARS)
                operands()[cell] = aggregate.identity();
        });
        return all;
    }
};

// The whole block calls it, and then needs a barrier.
DEVICE void clear_table(const table_args &args) {
    constexpr u32 VECTORS = (CELLS_BYTES + EXTRAS_BYTES) / 16;
#pragma unroll 16
    for (u32 first = 0; first < VECTORS; first += THREADS)
        if (first + THREADS <= VECTORS || first + threadIdx.x < VECTORS)
            ((uint4 *)dynamic_shared)[first + threadIdx.x] = {};
    //@ if asked.has_custom then
    __syncthreads();
    each_aggregate(args, [&](auto aggregate) {
        typedef cells_of<decltype(aggregate)> cells;
        for (u32 group = threadIdx.x; cells::KIND == CUSTOM && group < TABLE_GROUPS; group += THREADS)
            cells::operands()[group] = aggregate.identity();
    });
    //@ end
}
