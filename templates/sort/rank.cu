// One step of a counting sort in a block: each item gets its place from its bin. Each warp counts its own rows, so the
// places keep the items' order within a bin if the lanes of a row do. Plain atomics do in practice, and callers check.
//@ include("sort/base.cu")
//@ include("arch/lean.cu")
//@ include("arch/turns.cu")

// Call clear, take_turns, scan and word_at in that order, with a barrier between each two.
template <u32 BINS> struct ranker {
    // Warps w and w + PAIRS have the low and the high half of the same words.
    static constexpr u32 PAIRS = WARPS / 2, OWN_BINS = (BINS + THREADS - 1) / THREADS;
    struct alignas(4 * OWN_BINS) own_words {
        u32 words[OWN_BINS];
    };

    alignas(16) u32 counts[PAIRS][BINS];
    block_sums<u32> sums;

    DEVICE void clear() {
#pragma unroll
        for (u32 k = 0; k < PAIRS * BINS / 4; k += THREADS)
            if (PAIRS * BINS / 4 % THREADS == 0 || k + threadIdx.x < PAIRS * BINS / 4)
                ((uint4 *)counts)[k + threadIdx.x] = {};
    }

    // Whether many lanes share a bin. Atomics then cost more than a match, since they take a step for each lane on one
    // word, and a match takes a step for each distinct word.
    static DEVICE bool is_crowded(u32 bin) {
        return __popc(__ballot_sync(ALL_LANES, bin == __shfl_xor_sync(ALL_LANES, bin, 1))) >= 16;
    }

    // Counts the items. A bin's slot is 4 times its number, and an item's turn is its rank among the items of its warp
    // and bin. Calls `note(k, turns)` for each item, where own_half(turns) is its turn. With `in_order`, turns are sure
    // to follow the items' order among those for which `matters(k)` holds.
    template <u32 ITEMS, class Slot, class Matters, class Note>
    DEVICE void take_turns(const share<ITEMS> &mine, Slot slot_of, bool in_order, Matters matters, Note note) {
        const u32 one = warp() < PAIRS ? 1 : 1 << 16;
        const bool crowded = is_crowded(slot_of(0));
        if (RARELY(crowded || in_order))
            mine.each([&](u32 k, u32) {
                const bool is_alone = !crowded && !matters(k);
                const u32 slot = slot_of(k), alike = __match_any_sync(ALL_LANES, is_alone ? 1 : slot);
                const u32 peers = is_alone ? 1u << lane() : alike, below = peers & lanes_below();
                const u32 old = below ? 0 : atomicAdd(&word_at(slot), __popc(peers) * one);
                note(k, __shfl_sync(ALL_LANES, old, __ffs((int)peers) - 1) + __popc(below) * one);
            });
        else
            mine.each([&](u32 k, u32) { note(k, ptx_add_in_turn(&word_at(slot_of(k)), one)); });
    }

    // One thread calls `visit(bin, start, count)` for each bin, of the first `used` at least.
    template <class Visit> DEVICE void scan(u32 used, Visit visit) {
        const u32 first = threadIdx.x * OWN_BINS;
        const bool works = first < used;
        own_words counted[PAIRS] = {}, halves = {};
        if (works)
#pragma unroll
            for (u32 pair = 0; pair < PAIRS; pair++) {
                counted[pair] = *(own_words *)&counts[pair][first];
#pragma unroll
                for (u32 k = 0; k < OWN_BINS; k++)
                    halves.words[k] += counted[pair].words[k];
            }
        u32 sum = 0;
#pragma unroll
        for (u32 k = 0; k < OWN_BINS; k++)
            sum += halves.words[k];
        u32 start = sums.before((sum & 0xffff) + (sum >> 16));
        if (!works)
            return;

#pragma unroll
        for (u32 k = 0; k < OWN_BINS; k++) {
            const u32 low = halves.words[k] & 0xffff, count = low + (halves.words[k] >> 16);
            visit(first + k, start, count);
            halves.words[k] = start | (start + low) << 16;
            start += count;
        }
#pragma unroll
        for (u32 pair = 0; pair < PAIRS; pair++) {
            *(own_words *)&counts[pair][first] = halves;
#pragma unroll
            for (u32 k = 0; k < OWN_BINS; k++)
                halves.words[k] += counted[pair].words[k];
        }
    }

    // After the scan, own_half() of this is the place of the first item that the warp has in the bin.
    DEVICE u32 &word_at(u32 slot) {
        return *(u32 *)((u8 *)counts + (slot | warp() % PAIRS * 4 * BINS));
    }

    // This warp's half of `word`, with the low half of `above` as the result's high half.
    static DEVICE u32 own_half(u32 word, u32 above = 0) {
        return ptx_permute(word, above, warp() < PAIRS ? 0x5410 : 0x5432);
    }

    static DEVICE u32 own_halves(u32 low, u32 high) {
        return ptx_permute(low, high, warp() < PAIRS ? 0x5410 : 0x7632);
    }
};
