// A sample of the offsets: those that cut the segments into one equal share for each block. Every block reads the whole
// sample, so all agree on how to divide the work with no exchange between them. A grid has at most THREADS blocks.
//@ include("segments/even.cu")

// `work` divided by the grid's blocks, rounded up and perhaps a little more. An exact division would delay the first
// loads.
DEVICE position over_blocks(position work) {
    return (position)(__fdividef(max(work, (position)1) - 1, gridDim.x) * (1 + 0x1p-20f)) + 1;
}

struct sample {
    const boundaries &list;
    position segments, share;
    boundaries::offset low = 0, high = 0; // thread k has the offsets at the ends of block k's share

    // There is at least one segment.
    DEVICE sample(const boundaries &list) : list(list), segments(list.count - 1), share(over_blocks(segments)) {
        if (threadIdx.x < gridDim.x)
            low = list.load(first_of(threadIdx.x)), high = list.load(first_of(threadIdx.x + 1));
    }

    DEVICE position first_of(u32 block) const {
        return min(block * share, segments);
    }

    // The whole block calls each of the functions below.
    DEVICE bool is_balanced(position most_items) const {
        return !__syncthreads_or(list.clamp(high) > list.clamp(low) + most_items);
    }

    DEVICE bool is_even() const {
        const position length = list.args.length;
        const bool differs =
            ((position)low != first_of(threadIdx.x) * length) | ((position)high != first_of(threadIdx.x + 1) * length);
        return !__syncthreads_or(differs & (threadIdx.x < gridDim.x));
    }

    // Whether the sample is that of even segments. If so, this reduces the block's share as far as it is even too, and
    // leaves the rest in `dealt`.
    DEVICE bool reduce_if_even(dealt_segments &dealt) const {
        const even_segments<true> even = {list};
        if (!even.is_possible())
            return false;
        const u32 bits = even.team_bits(lane_bits(THREADS, share));
        dealt = dealt_segments(first_of(blockIdx.x), first_of(blockIdx.x + 1), bits, threadIdx.x, THREADS);
        return even.reduce(dealt, [&] { return is_even(); });
    }
};
