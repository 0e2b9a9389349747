// What a float sum has in a block's table beside its cells: a spare word for each group. From the lowest bit up, that
// word holds two marks (flags for +inf and -inf, of which a NaN sets both), the group's own scale if it has one, and
// the sum of its residues. A table any larger would halve Hopper's L1 cache.
//@ include("aggregate/cells.cu")

__shared__ u32 common_levels[AGGREGATES]; // all of a float sum's finite values so far are below its level

enum filling_pass : u32 { ONE_SCALE, FINDING_SCALES, OWN_SCALES };
constexpr u32 USES_SPARE = 1, IS_INEXACT = 2, HAS_RISEN = 4;

template <class Aggregate> struct reals_of : table_of<Aggregate> {
    typedef table_of<Aggregate> table;
    typedef typename Aggregate::operand real;
    typedef fixed_point<real> fixed;
    static constexpr u32 POSITIVE = 1, NEGATIVE = 2, MARKS = 3; // the marks of the infinities; a NaN has both
    static constexpr u32 SCALE_AT = 2, SCALES = 0x7ff << SCALE_AT;
    static constexpr u32 RESIDUE_BITS = 30; // where all groups have one scale

    static DEVICE u32 *spares() {
        return (u32 *)(dynamic_shared + CELLS_BYTES + Aggregate::EXTRA_AT * TABLE_GROUPS);
    }

    static DEVICE u32 common_scale(u32 most_rows) {
        return fixed::scale_for(common_levels[Aggregate::INDEX], most_rows);
    }

    static DEVICE f64 marked_value(u32 both) {
        return __hiloint2double((int)(both == POSITIVE ? 0x7ff00000 : both == NEGATIVE ? 0xfff00000 : 0x7ff80000), 0);
    }

    template <u32 COUNT> struct some_rows {
        u32 groups[COUNT];
        real values[COUNT];
    };

    // Marks the groups of the values that are not finite, and makes those zero. While scales are being found, a marked
    // group also gets the greatest scale, so that no atomicMax can erase the mark.
    template <u32 COUNT> static DEVICE void mark(some_rows<COUNT> &rows, u32 pass) {
        each_below<COUNT>([&](u32 k) {
            real &value = rows.values[k];
            if (fixed::are_finite({value}))
                return;
            const u32 marks = value < 0 ? NEGATIVE : value > 0 ? POSITIVE : MARKS;
            atomicOr(spares() + rows.groups[k], marks | (pass == FINDING_SCALES ? SCALES : 0));
            value = 0;
        });
    }

    // The slow path of every pass, which takes any values. Gives the findings USES_SPARE and IS_INEXACT.
    template <u32 COUNT> static DEVICE u32 add_any(some_rows<COUNT> rows, u32 pass, u32 most_rows) {
        u32 findings = pass == ONE_SCALE ? 0 : USES_SPARE;
        if (RARELY(!fixed::are_finite(rows.values)))
            mark(rows, pass), findings = USES_SPARE;
        if (pass == FINDING_SCALES) {
            each_below<COUNT>([&](u32 k) {
                atomicMax(spares() + rows.groups[k], fixed::scale_for(fixed::level_of(rows.values[k]) + 1, most_rows)
                                                         << SCALE_AT);
            });
            return findings;
        }

        u32 cells[COUNT];
        fixed sums[COUNT];
        i64 residues[COUNT], any = 0;
        each_below<COUNT>([&](u32 k) {
            // Other threads may be adding residues to the word.
            const u32 scale = pass == OWN_SCALES ? (atomicOr(spares() + rows.groups[k], 0u) & SCALES) >> SCALE_AT
                                                 : common_scale(most_rows);
            cells[k] = cell_at(rows.groups[k]), sums[k] = fixed::of(rows.values[k], scale, residues[k]);
            any |= residues[k] &= ~(i64)(pass == OWN_SCALES ? MARKS | SCALES : MARKS);
        });
        if (any)
            each_below<COUNT>([&](u32 k) {
                residues[k] += atomicAdd(spares() + rows.groups[k], (u32)residues[k]);
                sums[k] = fixed::sum(sums[k], fixed::units(residues[k] >> 32));
            });
        table::cells().add(cells, sums);
        const bool are_exact = fixed::are_exact(rows.values, common_scale(most_rows), RESIDUE_BITS);
        return findings | (any ? USES_SPARE : 0) | (are_exact ? 0 : IS_INEXACT);
    }

    // The whole block calls it, and each thread gives USES_SPARE, and IS_INEXACT if its own groups have lost a bit.
    static DEVICE u32 rescale(u32 from, u32 to) {
        bool is_exact = true;
#pragma unroll 1
        for (u32 group = threadIdx.x; group < TABLE_GROUPS; group += THREADS) {
            fixed sum = {};
#pragma unroll 1
            for (u32 cell = group * COPIES; cell < (group + 1) * COPIES; table::cells().clear(cell++))
                sum = fixed::sum(sum, table::cells().get(cell));
            u32 residue = spares()[group] & ~MARKS;
            is_exact &= sum.rescale(residue, from, to) && !(residue & MARKS);
            spares()[group] = residue | (spares()[group] & MARKS);
            table::cells().add({cell_at(group)}, {sum});
        }
        return is_exact ? USES_SPARE : USES_SPARE | IS_INEXACT;
    }
};
