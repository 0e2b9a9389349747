// Running totals over a warp's values, or a block's. All keep their operands' order.
//
// Above a warp, the prefix of value n is always grouped one way. Each set bit of n, from the highest, stands for the
// next 2^bit values, which are combined as a binary tree: a node. The nodes are then combined from the left. So blocks,
// clusters and grids of any powers of two give the same bits.
#pragma once
#include <warptune/block.cuh>

namespace wt {

// How many bits number `Count` things.
template <unsigned Count> constexpr unsigned bits_for = 1 + bits_for<(Count + 1) / 2>;
template <> constexpr unsigned bits_for<1> = 0;

// A scanner is an operator that also says how its values are padded and shuffled, since some carry a flag that a
// shuffle can leave out. This one serves any operator that has an identity.
template <class Value, class Operator> struct plain_scanner {
    using value = Value;
    template <unsigned Count> using array = room_for<Value, Count>;
    Value identity;
    Operator combine;

    // As `combine`, where `a` is padding only if `b` is.
    __device__ __forceinline__ Value append(const Value &a, const Value &b) {
        return combine(a, b);
    }

    __device__ __forceinline__ Value padding() const {
        return identity;
    }

    // What must be shuffled of a value that is known not to be padding, and the way back.
    static __device__ __forceinline__ Value bare(const Value &whole) {
        return whole;
    }

    static __device__ __forceinline__ Value from_bare(const Value &shuffled) {
        return shuffled;
    }
};

// The nodes over `Count` values, held by a warp: lane k rakes the `PerLane` values from k * PerLane on, a power of two.
// The whole warp makes every call, with one index. With a `Count` that is a power of two, it may hold several `Trees`
// side by side, and an index then counts from the first tree's start.
template <class Scanner, unsigned Count, unsigned PerLane, unsigned Trees = 1> struct prefix_tree {
    using value = typename Scanner::value;
    static constexpr unsigned lanes = 1 << bits_for<(Count + PerLane - 1) / PerLane>;
    static_assert(lanes * Trees <= 32, "too many values");

    // The values and then padding; after build(), the largest node that ends at each.
    mutable typename Scanner::template array<PerLane> held;
    mutable Scanner scanner;

    __device__ __forceinline__ void build() {
#pragma unroll
        for (unsigned half = 1; half < PerLane; half *= 2)
#pragma unroll
            for (unsigned k = 2 * half - 1; k < PerLane; k += 2 * half)
                held[k] = scanner.append(held[k - half], held[k]);
#pragma unroll
        for (unsigned half = 1; half < lanes; half *= 2) {
            const value earlier = shuffle_up(held[PerLane - 1], half);
            if ((lane() + 1) % (2 * half) == 0)
                held[PerLane - 1] = scanner.append(earlier, held[PerLane - 1]);
        }
    }

    __device__ __forceinline__ value total(unsigned tree = 0) const {
        return shuffle(held[PerLane - 1], tree * lanes + lanes - 1);
    }

    // The node that a set bit of `index` stands for. `bit` must be a constant after unrolling.
    __device__ __forceinline__ value node(unsigned index, unsigned bit) const {
        const unsigned size = 1 << bit, last = (index & (0 - size)) - 1;
        auto found = shuffle(Scanner::bare(held[(size - 1) % PerLane]), last / PerLane % 32);
        // Choosing before the shuffle would be cheaper, but the compiler would then index `held` in local memory.
#pragma unroll
        for (unsigned k = 0; k < PerLane; k++)
            if (k >= size && k % (2 * size) == size - 1) {
                const auto other = shuffle(Scanner::bare(held[k]), last / PerLane % 32);
                found = k == last % PerLane ? other : found;
            }
        return Scanner::from_bare(found);
    }

    // `prefix`, and then its tree's values before `index`, none of which is padding.
    __device__ __forceinline__ value extend(value prefix, unsigned index) const {
#pragma unroll
        for (int bit = (int)bits_for<Count> - 1; bit >= 0; bit--) {
            const value next = node(index, bit);
            if (index >> bit & 1)
                prefix = scanner.combine(prefix, next);
        }
        return prefix;
    }
};

// How many of `Count` totals a lane holds: `shuffles` spreads them over the lanes, and with `raking` a few lanes rake
// eight each.
template <unsigned Count, algorithm How>
constexpr unsigned totals_per_lane =
    1 << bits_for < How == raking && Count <= 256 ? (Count < 8 ? Count : 8) : (Count + 31) / 32 >
    ;

// The middle of a block's scan: each warp has put its total in shared memory, and after a barrier any warp may build a
// tree of them.
template <unsigned Count, unsigned PerLane, class Tree, class TotalOf>
__device__ __forceinline__ void scan_totals(Tree &tree, TotalOf total_of) {
#pragma unroll
    for (unsigned k = 0; k < PerLane; k++)
        tree.held[k] = lane() * PerLane + k < Count ? total_of(lane() * PerLane + k) : tree.scanner.padding();
    tree.build();
}

template <class Value> struct scanned {
    Value before; // the values of the earlier threads, combined; for the first thread, the identity
    Value total;  // those of all the threads
};

// The whole warp calls it.
template <class Value, class Operator>
__device__ inline scanned<Value> warp_scan(Value mine, Value identity, Operator combine) {
    mine = scan_lanes(mine, combine);
    const Value before = shuffle_up(mine, 1);
    return {lane() ? before : identity, shuffle(mine, 31)};
}

template <unsigned Threads, algorithm How = shuffles, class Value, class Operator>
__device__ inline scanned<Value> block_scan(Value mine, Value identity, Operator combine) {
    static_assert(Threads > 0 && Threads % 32 == 0, "a block must have whole warps");
    constexpr unsigned warps = Threads / 32, per_lane = totals_per_lane<warps, How>;
    __shared__ room_for<Value, warps> totals;
    const scanned<Value> in_warp = warp_scan(mine, identity, combine);
    if (lane() == 0)
        totals[warp()] = in_warp.total;
    __syncthreads();
    prefix_tree<plain_scanner<Value, Operator>, warps, per_lane> tree = {{}, {identity, combine}};
    scan_totals<warps, per_lane>(tree, [&](unsigned k) { return totals[k]; });
    __syncthreads();
    return {combine(tree.extend(identity, warp()), in_warp.before), tree.total()};
}

} // namespace wt
