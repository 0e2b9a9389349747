// A float sum's part of a block's table. Beside its cells, a group has a spare word, whose lowest two bits are marks
// for infinities and NaNs. The rest holds its residues while all groups have one scale, and otherwise its own scale. A
// table any larger would halve Hopper's L1 cache.
//@ include("aggregate/cells.cu")
//@ include("aggregate/fixed_point.cu")

template <class Aggregate> struct reals_of {
    typedef typename Aggregate::operand real;
    typedef fixed_point<real> fixed;
    static constexpr u32 POSITIVE = 1, NEGATIVE = 2, MARKS = 3; // the marks of the infinities; a NaN has both
    static constexpr u32 RESIDUE_BITS = 30;

    static DEVICE u32 *words() {
        return cells_of<Aggregate>::words();
    }

    static DEVICE u32 *spares() {
        return (u32 *)(dynamic_shared + CELLS_BYTES + Aggregate::EXTRA_AT * TABLE_GROUPS);
    }

    // Makes a value zero if it is not finite, and then sets those of its group's marks and other bits that `kept` has.
    static DEVICE void mark(u32 group, real &value, u32 kept) {
        if (fixed::level_of(value) < fixed::NOT_FINITE)
            return;
        if (kept)
            atomicOr(spares() + group, kept & ~(value < 0 ? POSITIVE : value > 0 ? NEGATIVE : 0));
        value = 0;
    }

    static DEVICE f64 marked_value(u32 both) {
        return __hiloint2double((int)(both == POSITIVE ? 0x7ff00000 : both == NEGATIVE ? 0xfff00000 : 0x7ff80000), 0);
    }

    static DEVICE void add(u32 group, const fixed &value) {
        u32 *cell = words() + cell_at(group);
        const u64 whole = value.whole + (fixed::IS_DOUBLE ? add_word(cell + 2 * PLANE, value.fraction) : 0);
        atomicAdd(cell + PLANE, (u32)(whole >> 32) + add_word(cell, (u32)whole));
    }

    static DEVICE void add_residue(u32 group, real value, u32 scale) {
        i64 residue;
        fixed::of(value, scale, residue);
        add(group, fixed::units((residue >> 32) + add_word(spares() + group, (u32)residue)));
    }

    static DEVICE fixed sum_copies(u32 group) {
        u64 whole = 0, fractions = 0;
        each_below<COPIES>([&](u32 copy) {
            const u32 *cell = words() + cell_at(group, copy);
            whole += (u64)cell[PLANE] << 32 | cell[0], fractions += fixed::IS_DOUBLE ? cell[2 * PLANE] : 0;
        });
        return {whole + (fractions >> 32), (u32)fractions};
    }

    // No other thread may be using the group.
    static DEVICE void set(u32 group, const fixed &sum) {
        each_below<COPIES>([&](u32 copy) {
            u32 *cell = words() + cell_at(group, copy);
            cell[0] = copy ? 0 : (u32)sum.whole, cell[PLANE] = copy ? 0 : (u32)(sum.whole >> 32);
            if (fixed::IS_DOUBLE)
                cell[2 * PLANE] = copy ? 0 : sum.fraction;
        });
    }

    // The whole block calls it, and each thread gives whether its own groups have lost no bit.
    static __device__ __noinline__ bool rescale(u32 from, u32 to) {
        bool is_exact = true;
#pragma unroll 1
        for (u32 group = threadIdx.x; group < TABLE_GROUPS; group += THREADS) {
            fixed sum = sum_copies(group);
            u32 residue = spares()[group] & ~MARKS;
            is_exact &= sum.rescale(residue, from, to) && !(residue & MARKS);
            spares()[group] = residue | (spares()[group] & MARKS);
            set(group, sum);
        }
        return is_exact;
    }
};
