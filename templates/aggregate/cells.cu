// A cell is an accumulator in shared memory, to which any thread may add. A block's table has cells for TABLE_GROUPS
// groups.
//
// Sums and extremes are updated by integer atomics on 32-bit words, and each word of a cell lies in its own array, a
// plane. In the table a group has COPIES cells, among which the lanes spread to avoid bank conflicts. A user's operator
// may not be exact, so the warps apply it one after another.
//@ include("aggregate/operators.cu")
//@ include("aggregate/fixed_point.cu")
//@ include("block/counting.cu")
//@ local asked = problem.query

constexpr u32 TABLE_GROUPS = $geometry.width, COPIES = $(policy.copies or 1), PLANE = TABLE_GROUPS * COPIES;
constexpr u32 CELLS_BYTES = PLANE * $asked.cell_bytes, EXTRAS_BYTES = TABLE_GROUPS * $asked.extra_bytes;

// How many of COUNT rows a thread adds at once.
template <u32 COUNT> constexpr u32 STEP_OF = COUNT < 4 ? COUNT : 4;

// The whole block calls it, and each warp's `work` is done after that of the warps before it.
template <class Work> DEVICE void take_turns(Work work) {
#pragma unroll 1
    for (u32 turn = 0; turn < WARPS; turn++) {
        if (turn == warp())
            work();
        __syncthreads();
    }
}

// The whole block calls it, and then needs a barrier.
template <u32 BYTES> DEVICE void fill_words(void *to, u32 word) {
#pragma unroll 16
    for (u32 first = 0; first < BYTES / 16; first += THREADS)
        if (first + THREADS <= BYTES / 16 || first + threadIdx.x < BYTES / 16)
            ((uint4 *)to)[first + threadIdx.x] = {word, word, word, word};
}

template <class Aggregate, bool = Aggregate::KIND == FLOAT_SUM> struct contents_of {
    typedef typename Aggregate::operand type;
};

template <class Aggregate> struct contents_of<Aggregate, true> {
    typedef fixed_point<typename Aggregate::operand> type;
};

// Calls `visit(aggregate, fixed)`, whose second argument is there for its type.
template <class Visit> DEVICE void each_float_sum(const table_args &args, Visit visit) {
    each_aggregate(args, [&](auto aggregate) {
        if constexpr (decltype(aggregate)::KIND == FLOAT_SUM)
            visit(aggregate, fixed_point<typename decltype(aggregate)::operand>{});
    });
}

// COUNT cells for one of the built-in operators. They start as zeros.
template <class Aggregate, u32 COUNT> struct cells_of {
    typedef typename Aggregate::operand operand;
    typedef typename contents_of<Aggregate>::type contents;
    static constexpr aggregate_kind KIND = Aggregate::KIND;
    static constexpr bool IS_WIDE = sizeof(operand) == 8;
    static constexpr u32 BYTES = 4 * COUNT * (1 + IS_WIDE + (KIND == FLOAT_SUM));
    u32 *words;

    static DEVICE contents combine(const contents &a, const contents &b) {
        if constexpr (KIND == FLOAT_SUM)
            return contents::sum(a, b);
        else
            return Aggregate::combine(a, b);
    }

    // Only float sums use the scale.
    static DEVICE contents lift(operand value, u32 scale) {
        if constexpr (KIND == FLOAT_SUM)
            return contents::of(value, scale);
        else
            return value;
    }

    static DEVICE operand lower(const contents &total, u32 scale) {
        if constexpr (KIND == FLOAT_SUM)
            return total.to_real(scale);
        else
            return total;
    }

    // Each plane's additions are all started before any of their carries is waited for.
    template <u32 MANY> DEVICE void add(const u32 (&cells)[MANY], const contents (&values)[MANY]) const {
        u64 wholes[MANY];
        const auto add_low = [&](u32 plane, u32 k, u64 amount) {
            return amount + atomicAdd(words + plane * COUNT + cells[k], (u32)amount);
        };
        each_below<MANY>([&](u32 k) {
            if constexpr (KIND == EXTREME)
                atomicMax((contents *)words + cells[k], values[k]);
            else if constexpr (KIND == FLOAT_SUM)
                wholes[k] = values[k].whole + (IS_WIDE ? add_low(2, k, values[k].fraction) >> 32 : 0);
            else
                wholes[k] = values[k];
        });
        if constexpr (KIND != EXTREME)
            each_below<MANY>([&](u32 k) { wholes[k] = add_low(0, k, wholes[k]); });
        if constexpr (KIND == FLOAT_SUM || (KIND == INTEGER_SUM && IS_WIDE))
            each_below<MANY>([&](u32 k) {
                if (KIND == FLOAT_SUM || wholes[k] >> 32)
                    add_low(1, k, wholes[k] >> 32);
            });
    }

    // Adds each operand to its cell, in steps. A step with no bit in `busy` is left
    // out. Additions to one cell take turns, so where a step has one cell, as most do when keys are sorted, its values
    // are first combined.
    template <u32 ALL>
    DEVICE void add_all(const u32 (&cells)[ALL], const operand (&operands)[ALL], u32 busy, u32 scale) const {
        constexpr u32 STEP = STEP_OF<ALL>;
        each_below<ALL / STEP>([&](u32 step) {
            if (!(busy >> step * STEP & ((1 << STEP) - 1)))
                return;
            u32 own[STEP], differences = STEP == 1 || COPIES >= 16;
            contents values[STEP];
            each_below<STEP>([&](u32 k) {
                own[k] = cells[step * STEP + k], differences |= own[k] ^ own[0];
                values[k] = lift(operands[step * STEP + k], scale);
            });
            if (USUALLY(differences))
                return add(own, values);
            each_below<STEP - 1>([&](u32 k) { values[0] = combine(values[0], values[k + 1]); });
            add({own[0]}, {values[0]});
        });
    }

    DEVICE contents get(u32 cell) const {
        if constexpr (KIND == EXTREME || (KIND == INTEGER_SUM && !IS_WIDE))
            return ((const contents *)words)[cell];
        else if constexpr (KIND == INTEGER_SUM)
            return (u64)words[COUNT + cell] << 32 | words[cell];
        else
            return {(u64)words[COUNT + cell] << 32 | words[cell], IS_WIDE ? words[2 * COUNT + cell] : 0};
    }

    DEVICE void clear(u32 cell) const {
        if constexpr (KIND == EXTREME)
            ((contents *)words)[cell] = 0;
        else
            each_below<BYTES / 4 / COUNT>([&](u32 plane) { words[plane * COUNT + cell] = 0; });
    }
};

DEVICE u32 cell_at(u32 group, u32 copy = 0) {
    return group * COPIES + (lane() + copy) % COPIES;
}

// An aggregate's part of the table.
template <class Aggregate> struct table_of {
    typedef cells_of<Aggregate, PLANE> cells_type;
    typedef typename Aggregate::operand operand;

    static DEVICE cells_type cells() {
        return {(u32 *)(dynamic_shared + Aggregate::CELL_AT * PLANE)};
    }

    static DEVICE typename cells_type::contents get(u32 group) {
        auto all = cells().get(cell_at(group));
        each_below<COPIES - 1>([&](u32 k) { all = cells_type::combine(all, cells().get(cell_at(group, k + 1))); });
        return all;
    }

    static DEVICE void clear(u32 group) {
        each_below<COPIES>([&](u32 copy) { cells().clear(cell_at(group, copy)); });
    }

    // A user's operator has one plain operand for each group, in place of cells.
    static DEVICE operand *operands() {
        return (operand *)cells().words;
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
};

// The whole block calls it, and then needs a barrier.
DEVICE void clear_table(const table_args &args) {
    fill_words<CELLS_BYTES + EXTRAS_BYTES>(dynamic_shared, 0);
    //@ if asked.has_custom then
    __syncthreads();
    each_aggregate(args, [&](auto aggregate) {
        for (u32 group = threadIdx.x; aggregate.KIND == CUSTOM && group < TABLE_GROUPS; group += THREADS)
            table_of<decltype(aggregate)>::operands()[group] = aggregate.identity();
    });
    //@ end
}
