// How a block fills its table from some rows, and reads it: for shared.cu, and the second step of split.cu.
// fixed_point.cu explains levels, scales and residues.
//
// At first each float sum has one scale for all its groups, from its greatest value. That is exact for values down to
// about 2^-42 of the greatest, and those that need their residue are few. If any value is smaller still, the block
// starts again and reads the rows twice more: once to find each group's own scale, and once to add at that scale.
// Either way the result does not depend on the order in which threads run.
//@ include("aggregate/real_cells.cu")

// A barrier at which the block may raise a float sum's scale. A warp that has a value too great for the sum `index`
// passes the `level` that it needs, and the other warps pass 0. Gives all the threads' findings, and HAS_RISEN if any
// warp asked for a level.
__device__ $(policy.variant == "shared" and "__noinline__" or "__forceinline__") u32
    meet(const table_args &args, u32 findings, u32 index, u32 level, u32 most_rows) {
    if (USUALLY(!__syncthreads_or((int)(findings | level))))
        return 0;
    u32 before[AGGREGATES];
    each_below<AGGREGATES>([&](u32 k) { before[k] = common_levels[k]; });
    const bool rises = $(policy.variant == "shared") && __syncthreads_or((int)level);
    if (rises) {
        atomicMax(common_levels + index, level);
        __syncthreads();
        each_float_sum(args, [&](auto aggregate, auto fixed) {
            const u32 from = before[aggregate.INDEX], to = common_levels[aggregate.INDEX];
            if (from != to)
                findings |= reals_of<decltype(aggregate)>::rescale(fixed.scale_for(from, most_rows),
                                                                   fixed.scale_for(to, most_rows));
        });
    }
    return USES_SPARE | (__syncthreads_or((int)(findings & IS_INEXACT)) ? IS_INEXACT : 0) | (rises ? HAS_RISEN : 0);
}

// With RAISES, the common levels start at 0, and every warp calls add() equally often.
template <bool RAISES> struct table_filler {
    const table_args &args;
    u32 most_rows;
    u32 pass = ONE_SCALE;
    u32 findings = 0; // USES_SPARE and IS_INEXACT, of this thread's values, and of all those before a meeting
    u32 turns = 0;    // with RAISES, the caller counts here how often add() has been called for every aggregate

    // `walk()` must pass all the rows to add(), unless settle() tells it to give up. The whole block calls this, with a
    // clear table. A filler that has once needed the groups' own scales starts with them next time.
    template <class Walk> DEVICE void fill(Walk walk) {
        pass = pass == ONE_SCALE ? ONE_SCALE : FINDING_SCALES;
#pragma unroll 1
        for (findings = 0;; pass++) {
            walk();
            // No warp can be waiting to raise a scale before its second turn.
            if ((EXTRAS_BYTES == 0 || turns < 2) && USUALLY(!__syncthreads_or((int)(findings | pass))))
                return;
            if (USUALLY(settle() && pass != FINDING_SCALES))
                return;
            if (pass == ONE_SCALE) {
                clear_table(args);
                __syncthreads();
            }
        }
    }

    // The whole block calls it, now and then, since a warp that needs a greater scale waits until it does. Gives
    // whether the walk should go on.
    DEVICE bool settle() {
        do
            findings = EXTRAS_BYTES ? meet(args, findings & ~HAS_RISEN, 0, 0, most_rows) : 0;
        while (RAISES && findings & HAS_RISEN);
        return pass != ONE_SCALE || !(findings & IS_INEXACT);
    }

    // A row that was dropped adds zero to some group, which is quicker than a branch. Its bit of `live` must be clear
    // if there is a user's operator.
    template <class Aggregate, u32 COUNT>
    DEVICE void add(const Aggregate &aggregate, const u32 (&groups)[COUNT],
                    typename Aggregate::operand (&values)[COUNT], u32 live) {
        typedef table_of<Aggregate> table;
        u32 cells[COUNT];
        each_below<COUNT>([&](u32 k) { cells[k] = cell_at(groups[k]); });
        if constexpr (Aggregate::KIND == FLOAT_SUM) {
            typedef typename reals_of<Aggregate>::fixed fixed;
            const u32 greatest = fixed::greatest_size(values);
            if (RAISES && pass == ONE_SCALE)
                raise<Aggregate>(values, fixed::level_at(greatest));
            const u32 scale = reals_of<Aggregate>::common_scale(most_rows);
            if (USUALLY((greatest < fixed::INFINITE_SIZE) & fixed::are_exact(values, scale) & (pass == ONE_SCALE)))
                return table::cells().add_all(cells, values, live, scale);
            add_unusual<Aggregate>(groups, values);
        } else if (EXTRAS_BYTES == 0 || pass != FINDING_SCALES) {
            if constexpr (Aggregate::KIND == CUSTOM)
                table::add_in_order(aggregate, groups, values, live);
            else
                table::cells().add_all(cells, values, live, 0);
        }
    }

    // Calls `deliver(aggregate, group, totals, count)` for runs of the table's first `groups`, and with CLEARS, leaves
    // their cells clear. Each aggregate of a narrow table starts at another warp.
    template <bool CLEARS, class Deliver> DEVICE void read(u32 groups, Deliver deliver) const {
        constexpr u32 RUN = COPIES == 1 && TABLE_GROUPS > 2 * THREADS ? 4 : 1;
        each_aggregate(args, [&](auto aggregate) {
            typedef decltype(aggregate) Aggregate;
            typedef table_of<Aggregate> table;
#pragma unroll 1
            for (u32 run = (threadIdx.x - Aggregate::INDEX * max(TABLE_GROUPS, 32u)) % THREADS; run * RUN < groups;
                 run += THREADS) {
                typename Aggregate::operand totals[RUN] = {};
                if constexpr (Aggregate::KIND == FLOAT_SUM)
                    read_reals<Aggregate, CLEARS>(run * RUN, totals);
                else
                    each_below<RUN>([&](u32 k) {
                        if constexpr (Aggregate::KIND == CUSTOM) {
                            totals[k] = table::operands()[run * RUN + k];
                            if (CLEARS)
                                table::operands()[run * RUN + k] = aggregate.identity();
                        } else {
                            totals[k] = table::get(run * RUN + k);
                            if (CLEARS)
                                table::clear(run * RUN + k);
                        }
                    });
                deliver(aggregate, run * RUN, totals, RUN == 1 ? 1 : groups - run * RUN);
            }
        });
    }

  private:
    // A step at a time, in a loop that stays rolled up, since it is seldom needed.
    template <class Aggregate, class Real, u32 COUNT>
    DEVICE void add_unusual(const u32 (&groups)[COUNT], const Real (&values)[COUNT]) {
        constexpr u32 STEP = RAISES ? STEP_OF<COUNT> : 2; // the walk of a bucket leaves fewer registers
        typename reals_of<Aggregate>::template some_rows<STEP> steps[COUNT / STEP];
        each_below<COUNT>(
            [&](u32 k) { steps[k / STEP].groups[k % STEP] = groups[k], steps[k / STEP].values[k % STEP] = values[k]; });
#pragma unroll 1
        for (u32 step = 0; step < COUNT / STEP; step++) {
            findings |= reals_of<Aggregate>::add_any(steps[0], pass, most_rows);
            each_below<COUNT / STEP - 1>([&](u32 k) { steps[k] = steps[k + 1]; });
        }
    }

    // Raises the sum's level by more than it must, so that it seldom has to rise again. With a user's operator every
    // warp settles here each time, which keeps the warps in step.
    template <class Aggregate, class Real, u32 COUNT> DEVICE void raise(const Real (&values)[COUNT], u32 level) {
        typedef fixed_point<Real> fixed;
        u32 &common = common_levels[Aggregate::INDEX];
        if (turns == 0 || RARELY(__any_sync(ALL_LANES, level >= common))) {
            if (RARELY(level == fixed::NOT_FINITE))
                level = fixed::finite_level(values);
            const u32 wanted = min(level + 3, +fixed::NOT_FINITE);
            if (turns == 0) {
                atomicMax(&common, wanted);
                return __syncthreads();
            }
            if (__any_sync(ALL_LANES, level >= common))
                findings = meet(args, findings, Aggregate::INDEX, wanted, most_rows);
        }
        if ($problem.query.has_custom)
            settle();
    }

    // Many groups may be empty, and those need no conversion.
    template <class Aggregate, bool CLEARS, class Real, u32 COUNT>
    DEVICE void read_reals(u32 first, Real (&totals)[COUNT]) const {
        typedef reals_of<Aggregate> reals;
        const u32 scale = reals_of<Aggregate>::common_scale(most_rows);
        typename reals::fixed sums[COUNT];
        u64 any = COUNT == 1;
        each_below<COUNT>([&](u32 k) { sums[k] = reals::get(first + k), any |= sums[k].whole | sums[k].fraction; });
        if (RARELY(findings))
            each_below<COUNT>([&](u32 k) {
                const u32 spare = reals::spares()[first + k], marks = spare & reals::MARKS;
                const u32 own = pass == ONE_SCALE ? 0 : spare & reals::SCALES;
                totals[k] = marks ? reals::marked_value(marks)
                                  : sums[k].to_real(pass == ONE_SCALE ? scale : own >> reals::SCALE_AT, spare - own);
            });
        else if (any)
            each_below<COUNT>([&](u32 k) { totals[k] = sums[k].to_real(scale); });
        if (CLEARS && any)
            each_below<COUNT>([&](u32 k) { reals::clear(first + k); });
    }
};
