// The scans of warptune/scan.cuh, for the problem's operator.
//@ include("block/warp.cu")
//@ include("warptune/scan.cuh")

// Inclusive. Where block/leading.cu applies, lanes that pass padding get padding.
DEVICE value warp_scan(const value &mine) {
    //@ if problem.operator.leading then
    const auto join = [&](const core &a, const core &b) { return mine.present ? combine_cores(a, b) : b; };
    return from_bare(wt::scan_lanes(bare(mine), join), mine.present);
    //@ else
    return wt::scan_lanes(mine, [](const value &a, const value &b) { return combine(a, b); });
    //@ end
}

template <u32 COUNT> constexpr u32 BITS_FOR = wt::bits_for<COUNT>;

// The problem's operator, as a scanner of warptune/scan.cuh.
struct operator_scanner {
    using value = ::value;
    template <u32 COUNT> using array = value[COUNT];

    static DEVICE value combine(const value &a, const value &b) {
        return ::combine(a, b);
    }

    static DEVICE value append(const value &a, const value &b) {
        return ::append(a, b);
    }

    static DEVICE value padding() {
        return neutral();
    }

    static DEVICE bare_value bare(const value &whole) {
        return ::bare(whole);
    }

    static DEVICE value from_bare(const bare_value &shuffled) {
        return ::from_bare(shuffled);
    }
};

//@ local operator = problem.operator
//@ if device.arch >= 80 and (operator.redux or operator.wide_redux == "add") then
// As wt::prefix_tree, for operators where one instruction reduces a warp's values and the grouping makes no difference.
template <u32 COUNT, u32 PER_LANE, u32 TREES = 1> struct prefix_tree {
    value held[PER_LANE];
    operator_scanner scanner;

    DEVICE void build() {}

    DEVICE value first_of(u32 tree, u32 count) const {
        value own = neutral();
#pragma unroll
        for (u32 k = 0; k < PER_LANE; k++)
            own = lane() * PER_LANE + k - tree * COUNT < count ? combine(own, held[k]) : own;
        return warp_reduce(own);
    }

    DEVICE value total(u32 tree = 0) const {
        return first_of(tree, TREES > 1 ? COUNT : 32 * PER_LANE);
    }

    DEVICE value extend(const value &prefix, u32 index) const {
        return combine(prefix, TREES > 1 ? first_of(index / COUNT, index % COUNT) : first_of(0, index));
    }
};
//@ else
template <u32 COUNT, u32 PER_LANE, u32 TREES = 1>
using prefix_tree = wt::prefix_tree<operator_scanner, COUNT, PER_LANE, TREES>;
//@ end

// A block's scan, in the form that the policy's `scan` names: each warp has put its total in shared memory, and after a
// barrier any warp may call this. `total_of(k)` reads warp k's.
template <u32 COUNT, class TotalOf> DEVICE auto block_scan(TotalOf total_of) {
    constexpr u32 PER_LANE = wt::totals_per_lane<COUNT, wt::$scan>;
    prefix_tree<COUNT, PER_LANE> tree;
    wt::scan_totals<COUNT, PER_LANE>(tree, total_of);
    return tree;
}

template <u32 COUNT> DEVICE auto block_scan(room_for<value, COUNT> &totals) {
    return block_scan<COUNT>([&](u32 k) { return totals[k]; });
}
