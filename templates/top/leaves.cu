// A large top-k's first pass notes the best ordinal of each leaf, which is the vectors of one load of a warp. Later
// passes read only the leaves that have an item which may be kept.
//@ include("top/walk.cu")

constexpr bool HAS_LEAVES = $(geometry.leaves_bytes > 0);
constexpr u32 LEAF_BITS = 5, LEAF_VECTORS = 1 << LEAF_BITS;

struct leaf_notes {
    ordinal *best = nullptr; // absent where they would save little

    leaf_notes() = default;

    // runtime/calls/top_large.c allocates the notes.
    DEVICE leaf_notes(const top_args &args, const segment &own) {
        if (HAS_LEAVES && args.leaves)
            best = (ordinal *)args.leaves + own.number * (args.length / (LEAF_VECTORS * PACK_ITEMS) + 2);
    }

    struct list_room {
        position reached[HAS_LEAVES ? THREADS : 1];
        block_sums<u32> sums;
    };

    static DEVICE list_room &room() {
        __shared__ list_room held;
        return held;
    }

    // The walk must have started on a leaf.
    DEVICE void note(const batch &mine) const {
#pragma unroll
        for (u32 j = 0; j < BATCH && best; j++) {
            const ordinal order = warp_least(ordinal_of(best_of_lanes(mine.packs[j], 1)));
            if (lane() == 0 && mine.vectors[j] != NO_VECTOR)
                best[mine.vectors[j] >> LEAF_BITS] = order;
        }
    }

    // Calls `use(view)` for some views in order, which together have all the items of `of` that reach `bound`. The last
    // may go on to the end of its leaf.
    template <class Use> DEVICE void each_view(const view &of, bool are_noted, ordinal bound, Use use) const {
        auto &[reached, sums] = room();
        const bool skips = best && are_noted && of.start % LEAF_VECTORS == 0;
        const position end = shift_up(of.start + of.vectors, LEAF_BITS);
        position leaf = (of.start >> LEAF_BITS) + threadIdx.x;
#pragma unroll 1
        do {
            view some = of;
            if (skips) {
                const bool reaches = leaf < end && best[leaf] <= bound;
                const u32 slot = sums.before(reaches);
                if (reaches)
                    reached[slot] = leaf;
                some = {of.all, 0, (position)sums.total() << LEAF_BITS, reached, LEAF_BITS};
                __syncthreads();
            }
            use(some);
        } while (skips && (leaf += THREADS) - threadIdx.x < end);
    }
};
