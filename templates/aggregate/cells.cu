// A block's table of WIDTH groups in shared memory, to which any thread may add.
//
// Sums and extremes are updated by integer atomics on 32-bit words. A group has COPIES cells, among which the lanes
// spread to avoid bank conflicts, and each word of a cell lies in a plane of its own. A user's operator may not be
// exact, so for that the warps take turns.
//@ include("aggregate/operators.cu")
//@ include("aggregate/fixed_point.cu")
//@ local asked = problem.query

constexpr u32 TABLE_GROUPS = $width, COPIES = $copies, PLANE = TABLE_GROUPS * COPIES;
constexpr u32 CELLS_BYTES = PLANE * $asked.cell_bytes, SCALES_BYTES = TABLE_GROUPS * $asked.scale_bytes;
constexpr u32 TABLE_BYTES = CELLS_BYTES + SCALES_BYTES + $(policy.variant == "shared") * SCALES_BYTES / 2;

// The whole block calls it, and each warp's `work` is done after that of the warps before it.
template <class Work> DEVICE void take_turns(Work work) {
#pragma unroll 1
    for (u32 turn = 0; turn < WARPS; turn++) {
        if (turn == warp())
            work();
        __syncthreads();
    }
}

DEVICE u32 lanes_below() {
    return (1u << lane()) - 1;
}

template <class Aggregate> struct cells_of {
    typedef typename Aggregate::operand operand;
    typedef typename Aggregate::total total;
    typedef fixed_point<operand> fixed;
    static constexpr aggregate_kind KIND = Aggregate::KIND;

    static DEVICE u32 *words() {
        return (u32 *)(dynamic_shared + Aggregate::CELL_AT * PLANE);
    }

    // A float sum's greatest scale so far, and where that is raised beside additions, the one that its cells are at.
    static DEVICE u32 *wanted_scales() {
        return (u32 *)(dynamic_shared + CELLS_BYTES + Aggregate::SCALE_AT * TABLE_GROUPS);
    }

    static DEVICE u16 *scales() {
        return (u16 *)(dynamic_shared + CELLS_BYTES + SCALES_BYTES + Aggregate::SCALE_AT * TABLE_GROUPS / 2);
    }

    static DEVICE u32 cell_at(u32 group, u32 copy = 0) {
        return group * COPIES + (lane() + copy) % COPIES;
    }

    // Gives the carry.
    static DEVICE u32 add_word(u32 *word, u32 amount) {
        return atomicAdd(word, amount) + amount < amount;
    }

    static DEVICE void add(u32 group, operand value) {
        u32 *cell = words() + cell_at(group);
        if constexpr (KIND == EXTREME) {
            atomicMax((operand *)words() + cell_at(group), value);
        } else if constexpr (sizeof value == 4) {
            atomicAdd(cell, value);
        } else if (const u32 high = (u32)(value >> 32) + add_word(cell, (u32)value)) {
            atomicAdd(cell + PLANE, high);
        }
    }

    // Asks for a scale that holds the value. Gives the group's wanted scale as it was.
    static DEVICE u32 raise(u32 group, operand value) {
        return atomicMax(wanted_scales() + group, fixed::scale_for(value));
    }

    // After raise().
    static DEVICE void mark(u32 group, operand value) {
        if (fixed::level_of(value) == fixed::TOP)
            atomicOr(wanted_scales() + group, fixed::mark_of(value));
    }

    static DEVICE void add_real(u32 group, operand value, u32 scale) {
        const fixed scaled = fixed::of(value, scale);
        u32 *cell = words() + cell_at(group);
        const u64 whole = scaled.whole + (fixed::IS_DOUBLE ? add_word(cell + 2 * PLANE, scaled.fraction) : 0);
        atomicAdd(cell + PLANE, (u32)(whole >> 32) + add_word(cell, (u32)whole));
    }

    static DEVICE fixed read_fixed(u32 cell) {
        const u32 *from = words() + cell;
        return {(u64)from[PLANE] << 32 | from[0], fixed::IS_DOUBLE ? from[2 * PLANE] : 0};
    }

    static DEVICE u32 new_scale(u32 group) {
        return min(wanted_scales()[group], +fixed::TOP);
    }

    // Brings a group's cells to its new scale. No other thread may be using them.
    static DEVICE void rescale(u32 group, u32 from) {
        const u32 to = new_scale(group);
#pragma unroll 1
        for (u32 copy = 0; copy < COPIES; copy++) {
            u32 *cell = words() + cell_at(group, copy);
            const fixed sum = read_fixed(cell_at(group, copy)).rescaled(from, to);
            cell[0] = (u32)sum.whole, cell[PLANE] = (u32)(sum.whole >> 32);
            if (fixed::IS_DOUBLE)
                cell[2 * PLANE] = sum.fraction;
        }
    }

    // For a user's operator. The whole block calls it, with a bit of `live` for each value that counts. The lanes that
    // have the same group first combine their values, each reaching twice as far at each step.
    template <u32 COUNT>
    static DEVICE void add_in_order(const Aggregate &aggregate, const u32 (&groups)[COUNT], operand (&values)[COUNT],
                                    u32 live) {
#pragma unroll
        for (u32 k = 0; k < COUNT; k++) {
            const u32 peers = __match_any_sync(ALL_LANES, live >> k & 1 ? groups[k] : ~lane());
            live &= ~((u32)((peers & lanes_below()) != 0) << k);
            for (u32 next = __ffs(peers & ~lanes_below() << 1); __any_sync(ALL_LANES, next);) {
                const operand later = shuffle(values[k], next - 1);
                const u32 beyond = shuffle(next, next - 1);
                if (next)
                    values[k] = aggregate.combine(values[k], later), next = beyond;
            }
        }
        take_turns([&] {
#pragma unroll
            for (u32 k = 0; k < COUNT; k++) {
                if (live >> k & 1)
                    ((operand *)words())[groups[k]] = aggregate.combine(((operand *)words())[groups[k]], values[k]);
                __syncwarp();
            }
        });
    }

    static DEVICE fixed sum_copies(u32 group) {
        u64 whole = 0, fractions = 0;
#pragma unroll
        for (u32 copy = 0; copy < COPIES; copy++) {
            const fixed one = read_fixed(cell_at(group, copy));
            whole += one.whole, fractions += one.fraction;
        }
        return {whole + (fractions >> 32), (u32)fractions};
    }

    // Many groups may be empty, and those need no conversion.
    template <u32 COUNT> static DEVICE void read_reals(u32 first, const u32 *common_scales, total (&totals)[COUNT]) {
        u32 scales[COUNT], any = 0;
        fixed sums[COUNT];
#pragma unroll
        for (u32 k = 0; k < COUNT; k++)
            totals[k] = 0, scales[k] = common_scales ? common_scales[Aggregate::INDEX] : 0;
        if (!common_scales) {
#pragma unroll
            for (u32 k = 0; k < COUNT; k++)
                any |= scales[k] = wanted_scales()[first + k];
            if (any == fixed::EMPTY)
                return;
        }
#pragma unroll
        for (u32 k = 0; k < COUNT; k++) {
            sums[k] = sum_copies(first + k);
            any |= (u32)sums[k].whole | (u32)(sums[k].whole >> 32) | sums[k].fraction;
        }
        if (!any)
            return;
#pragma unroll
        for (u32 k = 0; k < COUNT; k++)
            totals[k] = sums[k].to_real(scales[k]);
        any = 0;
#pragma unroll
        for (u32 k = 0; k < COUNT; k++)
            any |= scales[k];
        if (RARELY(any >= fixed::FLAG))
#pragma unroll
            for (u32 k = 0; k < COUNT; k++)
                totals[k] = scales[k] >= fixed::FLAG ? fixed::marked_value(scales[k]) : totals[k];
    }

    static DEVICE total read_exact(const Aggregate &aggregate, u32 group) {
        if constexpr (KIND == CUSTOM)
            return ((operand *)words())[group];
        total all = 0;
#pragma unroll
        for (u32 copy = 0; copy < COPIES; copy++) {
            const u32 cell = cell_at(group, copy);
            const bool has_planes = KIND == INTEGER_SUM && sizeof(operand) == 8;
            all = aggregate.combine(all, has_planes ? (total)((u64)words()[cell + PLANE] << 32 | words()[cell])
                                                    : ((operand *)words())[cell]);
        }
        return all;
    }
};

template <u32 FIRST_BYTE, u32 END_BYTE> DEVICE void clear_bytes() {
#pragma unroll 16
    for (u32 first = FIRST_BYTE / 16; first < END_BYTE / 16; first += THREADS)
        if (first + THREADS <= END_BYTE / 16 || first + threadIdx.x < END_BYTE / 16)
            ((uint4 *)dynamic_shared)[first + threadIdx.x] = {};
}

// The whole block calls it, and then needs a barrier.
DEVICE void clear_table(const table_args &args, bool with_scales = true) {
    clear_bytes<0, CELLS_BYTES>();
    if (with_scales)
        clear_bytes<CELLS_BYTES, TABLE_BYTES>();
    //@ if asked.has_custom then
    __syncthreads();
    each_aggregate(args, [&](auto aggregate) {
        typedef cells_of<decltype(aggregate)> cells;
        for (u32 group = threadIdx.x; cells::KIND == CUSTOM && group < TABLE_GROUPS; group += THREADS)
            ((typename cells::operand *)cells::words())[group] = aggregate.identity();
    });
    //@ end
}

// Calls `deliver(aggregate, group, totals, count)` for runs of the table's first `groups`. A float sum is at its entry
// of `common_scales`, unless that is null. Each aggregate of a narrow table starts at another warp.
template <class Deliver>
DEVICE void read_table(const table_args &args, u32 groups, const u32 *common_scales, Deliver deliver) {
    constexpr u32 RUN = COPIES == 1 && TABLE_GROUPS > 2 * THREADS ? 4 : 1;
    each_aggregate(args, [&](auto aggregate) {
        typedef cells_of<decltype(aggregate)> cells;
#pragma unroll 1
        for (u32 run = (threadIdx.x - aggregate.INDEX * max(TABLE_GROUPS, 32u)) % THREADS; run * RUN < groups;
             run += THREADS) {
            typename cells::total totals[RUN];
            if constexpr (cells::KIND == FLOAT_SUM)
                cells::read_reals(run * RUN, common_scales, totals);
            else
#pragma unroll
                for (u32 k = 0; k < RUN; k++)
                    totals[k] = cells::read_exact(aggregate, run * RUN + k);
            deliver(aggregate, run * RUN, totals, RUN == 1 ? 1 : groups - run * RUN);
        }
    });
}
