// How a block fills its table from some rows, and reads it.
//
// At first each float sum has one scale for all its groups, from its greatest value. That is exact for values down to
// about 2^-42 of the greatest, and those that need their residue are few. If any value is smaller still, the block
// starts again and reads the rows twice more: once to find each group's own scale, and once to add at that scale.
// Either way the order in which threads run cannot show. A row that was dropped adds zero to some group, which is
// quicker than a branch.
//@ include("aggregate/real_cells.cu")

__shared__ u32 common_levels[AGGREGATES]; // all of a float sum's values so far are below its level

// Adds a thread's values in steps of up to four. Additions to one cell take turns, so where a step has one group, as
// most do when keys are sorted, its values are first combined.
template <u32 COUNT, class IsBusy, class Lift, class Combine, class Add>
DEVICE void add_steps(const u32 (&groups)[COUNT], IsBusy is_busy, Lift lift, Combine combine, Add add) {
    constexpr u32 STEP = COUNT < 4 ? COUNT : 4;
    each_below<COUNT / STEP>([&](u32 step) {
        const u32 first = step * STEP;
        if (!is_busy(first))
            return;
        decltype(lift(0)) values[STEP];
        bool is_one_group = STEP > 1 && COPIES < 16;
        each_below<STEP>(
            [&](u32 k) { values[k] = lift(first + k), is_one_group &= groups[first + k] == groups[first]; });
        if (!RARELY(is_one_group))
            return each_below<STEP>([&](u32 k) { add(groups[first + k], values[k]); });
        each_below<STEP - 1>([&](u32 k) { values[0] = combine(values[0], values[k + 1]); });
        add(groups[first], values[0]);
    });
}

// With RAISES, the common levels start at 0, and the whole block calls add() equally often.
template <bool RAISES> struct table_filler {
    enum { ONE_SCALE, FINDING_SCALES, OWN_SCALES };

    const table_args &args;
    u32 most_rows;
    u32 pass = ONE_SCALE;
    bool has_extras = false;                   // spare words or marks; at first by this thread, and then by any
    bool is_inexact = false, gives_up = false; // the second is the same in all threads

    // `walk()` must pass all the rows to add(), unless it finds `gives_up`. The whole block calls this, with a clear
    // table. One that has needed the groups' own scales starts with them next time.
    template <class Walk> DEVICE void fill(Walk walk) {
        pass = pass == ONE_SCALE ? ONE_SCALE : FINDING_SCALES;
#pragma unroll 1
        for (has_extras = false;; pass++) {
            walk();
            has_extras = __syncthreads_or(has_extras | is_inexact | (pass != ONE_SCALE));
            if (EXTRAS_BYTES == 0 || USUALLY(!has_extras) || pass == OWN_SCALES)
                return;
            if (pass == ONE_SCALE) {
                if (!__syncthreads_or(is_inexact))
                    return;
                gives_up = false;
                clear_table(args);
                __syncthreads();
            }
        }
    }

    // Values are zero unless their bit of `live` is set. `is_busy(k)` must hold if the step from k on has any of those.
    template <class Aggregate, u32 COUNT, class IsBusy>
    DEVICE void add(const Aggregate &aggregate, const u32 (&groups)[COUNT],
                    typename Aggregate::operand (&values)[COUNT], u32 live, IsBusy is_busy) {
        if constexpr (Aggregate::KIND == FLOAT_SUM)
            add_reals<Aggregate>(groups, values, is_busy);
        else if (EXTRAS_BYTES > 0 && pass == FINDING_SCALES)
            return;
        else if constexpr (Aggregate::KIND == CUSTOM)
            cells_of<Aggregate>::add_in_order(aggregate, groups, values, live);
        else
            add_steps(
                groups, is_busy, [&](u32 k) { return values[k]; },
                [&](auto a, auto b) { return aggregate.combine(a, b); }, cells_of<Aggregate>::add);
    }

    // Calls `deliver(aggregate, group, totals, count)` for runs of the table's first `groups`, and with CLEARS, leaves
    // those clear. Each aggregate of a narrow table starts at another warp.
    template <bool CLEARS, class Deliver> DEVICE void read(u32 groups, Deliver deliver) const {
        constexpr u32 RUN = COPIES == 1 && TABLE_GROUPS > 2 * THREADS ? 4 : 1;
        each_aggregate(args, [&](auto aggregate) {
            typedef decltype(aggregate) Aggregate;
#pragma unroll 1
            for (u32 run = (threadIdx.x - Aggregate::INDEX * max(TABLE_GROUPS, 32u)) % THREADS; run * RUN < groups;
                 run += THREADS) {
                typename Aggregate::total totals[RUN] = {};
                if constexpr (Aggregate::KIND == FLOAT_SUM)
                    read_reals<Aggregate, CLEARS>(run * RUN, totals);
                else
                    each_below<RUN>([&](u32 k) {
                        totals[k] = cells_of<Aggregate>::template read<CLEARS>(aggregate, run * RUN + k);
                    });
                deliver(aggregate, run * RUN, totals, RUN == 1 ? 1 : groups - run * RUN);
            }
        });
    }

  private:
    template <class Aggregate> DEVICE u32 common_scale() const {
        return reals_of<Aggregate>::fixed::scale_for(common_levels[Aggregate::INDEX], most_rows);
    }

    // The whole block calls it. A level rises by more than it must, so that it seldom has to again.
    template <class Aggregate> DEVICE void raise(u32 level) {
        u32 &common = common_levels[Aggregate::INDEX];
        const u32 before = common, from = common_scale<Aggregate>();
        if (USUALLY(!__syncthreads_or((level >= before) | is_inexact)))
            return;
        if (level >= before)
            atomicMax(&common, min(level + 3, +reals_of<Aggregate>::fixed::NOT_FINITE));
        gives_up = __syncthreads_or(is_inexact);
        if (RARELY(before > 0 && !gives_up)) {
            is_inexact = !reals_of<Aggregate>::rescale(from, common_scale<Aggregate>());
            has_extras = true;
            __syncthreads();
        }
    }

    template <class Aggregate, class Real, u32 COUNT, class IsBusy>
    DEVICE void add_reals(const u32 (&groups)[COUNT], Real (&values)[COUNT], IsBusy is_busy) {
        typedef reals_of<Aggregate> reals;
        typedef typename reals::fixed fixed;
        const auto greatest_level = [&] {
            u32 size = 0;
            each_below<COUNT>([&](u32 k) { size = max(size, fixed::size_of(values[k])); });
            return fixed::level_at(size);
        };
        u32 level = greatest_level();
        if (RARELY(level == fixed::NOT_FINITE)) {
            // While scales are found, a mark comes with one that no other can replace.
            const u32 kept = pass == ONE_SCALE ? reals::MARKS : pass == FINDING_SCALES ? ~0u : 0;
            each_below<COUNT>([&](u32 k) { reals::mark(groups[k], values[k], kept); });
            level = greatest_level(), has_extras = true;
        }
        if (RARELY(pass != ONE_SCALE))
            return each_below<COUNT>([&](u32 k) {
                if (values[k] != 0 && pass == FINDING_SCALES)
                    atomicMax(reals::spares() + groups[k], 4 * (fixed::level_of(values[k]) + 1));
                else if (values[k] != 0)
                    reals::add(groups[k], fixed::of(values[k], reals::spares()[groups[k]] / 4));
            });

        if (RAISES)
            raise<Aggregate>(level);
        const u32 scale = common_scale<Aggregate>();
        const auto is_below = [&](u32 k, Real least) { return (fabs(values[k]) < least) & (values[k] != 0); };
        const Real least = fixed::least_exact(scale, 0);
        bool has_residues = false;
        const auto lift = [&](u32 k) {
            has_residues |= is_below(k, least);
            return fixed::of(values[k], scale);
        };
        add_steps(groups, is_busy, lift, fixed::sum, reals::add);
        if (RARELY(has_residues)) {
            has_extras = true;
            each_below<COUNT>([&](u32 k) {
                if (is_below(k, least)) {
                    reals::add_residue(groups[k], values[k], scale);
                    is_inexact |= is_below(k, fixed::least_exact(scale, reals::RESIDUE_BITS));
                }
            });
        }
    }

    // Many groups may be empty, and those need no conversion.
    template <class Aggregate, bool CLEARS, u32 COUNT> DEVICE void read_reals(u32 first, f64 (&totals)[COUNT]) const {
        typedef reals_of<Aggregate> reals;
        const u32 scale = common_scale<Aggregate>();
        typename reals::fixed sums[COUNT];
        u64 any = 0;
        each_below<COUNT>(
            [&](u32 k) { sums[k] = reals::sum_copies(first + k), any |= sums[k].whole | sums[k].fraction; });
        if (RARELY(has_extras))
            each_below<COUNT>([&](u32 k) {
                const u32 spare = reals::spares()[first + k], marks = spare & reals::MARKS;
                totals[k] = marks ? reals::marked_value(marks)
                                  : sums[k].to_real(pass == ONE_SCALE ? scale : spare / 4, pass == ONE_SCALE, spare);
            });
        else if (any)
            each_below<COUNT>([&](u32 k) { totals[k] = sums[k].to_real(scale); });
        if (CLEARS && (any || COPIES > 1))
            each_below<COUNT>([&](u32 k) { reals::set(first + k, {}); });
    }
};
