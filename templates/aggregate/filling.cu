// How a block fills its table from some rows, and reads it.
//
// At first each float sum has one scale for all its groups, from its greatest value. That is exact for values down to
// about 2^-45 of the greatest, and those that need their residue are few. If any value is smaller still, the block
// starts again and reads the rows twice more: once to find each group's own scale, and once to add at that scale.
// Either way the order in which threads run cannot show. A row that was dropped adds zero to some group, which is
// quicker than a branch.
//@ include("aggregate/real_cells.cu")

__shared__ u32 common_levels[AGGREGATES]; // all of a float sum's values so far are below its level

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

    // Values are zero unless their bit of `live` is set. `each(visit)` visits at least those.
    template <class Aggregate, u32 COUNT, class Each>
    DEVICE void add(const Aggregate &aggregate, const u32 (&groups)[COUNT],
                    typename Aggregate::operand (&values)[COUNT], u32 live, Each each) {
        if constexpr (Aggregate::KIND == FLOAT_SUM)
            add_reals<Aggregate>(groups, values, each);
        else if (EXTRAS_BYTES > 0 && pass == FINDING_SCALES)
            return;
        else if constexpr (Aggregate::KIND == CUSTOM)
            cells_of<Aggregate>::add_in_order(aggregate, groups, values, live);
        else
            each([&](u32 k) { cells_of<Aggregate>::add(groups[k], values[k]); });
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

    template <class Aggregate, class Real, u32 COUNT, class Each>
    DEVICE void add_reals(const u32 (&groups)[COUNT], Real (&values)[COUNT], Each each) {
        typedef reals_of<Aggregate> reals;
        typedef typename reals::fixed fixed;
        const auto greatest_level = [&] {
            u32 size = 0;
            each_below<COUNT>([&](u32 k) { size = max(size, fixed::size_of(values[k])); });
            return fixed::level_at(size);
        };
        u32 level = greatest_level();
        if (RARELY(level == fixed::NOT_FINITE)) {
            each_below<COUNT>([&](u32 k) { reals::mark(groups[k], values[k]); });
            level = greatest_level(), has_extras = true;
        }
        if (RARELY(pass == FINDING_SCALES))
            return each([&](u32 k) { atomicMax(reals::spares() + groups[k], fixed::level_of(values[k]) + 1); });
        if (RARELY(pass == OWN_SCALES))
            return each([&](u32 k) { reals::add_rounded(groups[k], values[k], reals::spares()[groups[k]]); });

        if (RAISES)
            raise<Aggregate>(level);
        const u32 scale = common_scale<Aggregate>();
        const auto is_below = [&](u32 k, Real least) { return (fabs(values[k]) < least) & (values[k] != 0); };
        const Real least = fixed::least_exact(scale, 0);
        bool has_residues = false;
        each([&](u32 k) {
            reals::add_rounded(groups[k], values[k], scale);
            has_residues |= is_below(k, least);
        });
        if (RARELY(has_residues)) {
            has_extras = true;
            each_below<COUNT>([&](u32 k) {
                if (is_below(k, least)) {
                    reals::add_residue(groups[k], values[k], scale);
                    is_inexact |= is_below(k, fixed::least_exact(scale, 32));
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
                const u32 spare = reals::spares()[first + k], marks = reals::marks()[first + k];
                totals[k] = marks ? reals::marked_value(marks)
                                  : sums[k].to_real(pass == ONE_SCALE ? scale : spare, pass == ONE_SCALE, spare);
            });
        else if (any)
            each_below<COUNT>([&](u32 k) { totals[k] = sums[k].to_real(scale); });
        if (CLEARS && (any || COPIES > 1))
            each_below<COUNT>([&](u32 k) { reals::set(first + k, {}); });
    }
};
