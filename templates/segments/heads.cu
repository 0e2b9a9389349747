// Turns the boundaries that fall in a part into its runs' head flags, through a word of shared memory for each lane:
// for segments/starts.cu and segments/strips.cu.
//@ include("segments/boundaries.cu")
//@ include("segments/run.cu")

constexpr u32 REACH = 2; // boundaries that a lane reads at once

// Reads a batch of the boundaries from `next` up to `end`, and moves `next` past those that come before `first +
// size`. Of those, the ones from `first` on become head flags, in a word of `words` for each lane. Returns whether
// there may be more.
DEVICE bool set_heads(const boundaries &list, u32 *words, position &next, position end, position first, u32 size) {
    position found[REACH];
#pragma unroll
    for (u32 k = 0; k < REACH; k++)
        found[k] = next + 32 * k + lane() < end ? list.at(next + 32 * k + lane()) : ~(position)0;
    u32 taken = 0;
#pragma unroll
    for (u32 k = 0; k < REACH; k++) {
        const u32 place = found[k] - first;
        // Empty segments share a place, and their atomics on one word would run one after another.
        const bool repeated = shuffle_up(place, 1) == place && lane();
        if (found[k] - first < size && !repeated)
            atomicOr(words + place / RUN_ITEMS, 1u << HEAD_SHIFT << place % RUN_ITEMS);
        taken += __popc(__ballot_sync(ALL_LANES, found[k] < first + size));
    }
    next += taken;
    return taken == 32 * REACH;
}

DEVICE void clear_heads(u32 *words) {
    words[lane()] = 0;
    __syncwarp();
}

DEVICE u32 read_heads(const u32 *words) {
    __syncwarp();
    return words[lane()];
}
