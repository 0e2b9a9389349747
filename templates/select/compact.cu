// For select/staged.cu: writes a warp's runs back into its room, the kept items first and in order. A partition's
// rejects follow: in order, or last first if they are to fill the output from the back. What lies past the input's end
// counts as rejected.
//@ include("select/run.cu")

constexpr bool PARTITIONS = $(problem.rejects ~= nil), REVERSES = $(problem.rejects == "back");

//@ if problem.item.size <= 2 and not problem.align then
//@ include("arch/lean.cu")
// Narrow items stay in words: a byte permute closes a word's gaps, and shifts append it to the lane's output.
struct compactor {
    static constexpr u32 WORD_ITEMS = 4 / sizeof(item), RUN_WORDS = RUN_ITEMS / WORD_ITEMS;

    // A table with one entry per lane, for the flags in that lane's low bits: the permute's selector, and from bit 16
    // on the number of bits that it keeps.
    static DEVICE u32 make_entry(bool reversed) {
        u32 selector = 0x4444, bits = 0;
#pragma unroll
        for (u32 step = 0; step < WORD_ITEMS; step++) {
            const u32 k = reversed ? step : WORD_ITEMS - 1 - step;
            if (lane() >> k & 1) {
                selector = sizeof(item) == 1 ? selector << 4 | k : selector << 8 | (0x10 + 0x22 * k);
                bits += 8 * sizeof(item);
            }
        }
        return bits << 16 | (selector & 0xffff);
    }

    const u32 forward = make_entry(false), backward = make_entry(true);

    // A lane stores the words that it completes, with zeros where earlier lanes' items go. Those lanes then OR their
    // items in.
    template <bool REJECTS> DEVICE void append(u8 *start, const run &mine, u32 before) const {
        constexpr bool REVERSED = REJECTS && REVERSES;
        u32 offset = sizeof(item) * before & ~3;
        u32 bit = 8 * sizeof(item) * before, pending = 0;
#pragma unroll
        for (u32 step = 0; step < RUN_WORDS; step++) {
            const u32 k = REVERSED ? RUN_WORDS - 1 - step : step, first = k * WORD_ITEMS;
            const u32 flags = (REJECTS ? ~mine.flags[first / 32] : mine.flags[first / 32]) >> first % 32;
            const u32 entry = __shfl_sync(ALL_LANES, REVERSED ? backward : forward, flags);
            const u32 closed = ptx_permute(mine.word(k), 0, entry), next = bit + (entry >> 16);
            pending |= __funnelshift_l(0, closed, bit);
            if ((bit ^ next) & 32) {
                *(u32 *)(start + offset) = pending;
                offset += 4;
                pending = __funnelshift_l(closed, 0, bit);
            }
            bit = next;
        }
        u32 *to = (u32 *)start + bit / 32;
        if (lane() == (REVERSED ? 0 : 31))
            *to = pending;
        __syncwarp();
        if (pending)
            atomicOr(to, pending);
    }

    static DEVICE u32 first_reject_word(u32 total) {
        return total / WORD_ITEMS + 1;
    }

    // The lane keeps `own` items, the lanes below it `before`, and the warp `total`.
    DEVICE void compact(u8 *room, const run &mine, u32 own, u32 before, u32 total) const {
        append<false>(room, mine, before);
        if (PARTITIONS)
            append<true>(room + 4 * first_reject_word(total), mine,
                         REVERSES ? (31 - lane()) * RUN_ITEMS - (total - before - own) : lane() * RUN_ITEMS - before);
    }

    static DEVICE const u8 *rejects(const part &at, u32 total) {
        return at.room + 4 * first_reject_word(total) + (REVERSES ? PART_ITEMS - at.items : 0) * sizeof(item);
    }
};
//@ else
struct compactor {
    // The lane keeps `own` items, the lanes below it `before`, and the warp `total`.
    DEVICE void compact(u8 *room, const run &mine, u32 own, u32 before, u32 total) const {
        const u32 rejected = lane() * RUN_ITEMS - before;
        item *kept_to = (item *)room + before;
        item *rejected_to = (item *)room + (REVERSES ? PART_ITEMS - 1 - rejected : total + rejected);
#pragma unroll
        for (u32 k = 0; k < RUN_ITEMS; k++) {
            const bool keeps = mine.flags[k / 32] >> k % 32 & 1;
            if (keeps || PARTITIONS)
                store_words(keeps ? kept_to : rejected_to, bits_as<run_of<sizeof(item)>>(to_words(mine.at(k))));
            if (keeps)
                kept_to++;
            else
                rejected_to += REVERSES ? -1 : 1;
        }
    }

    static DEVICE const u8 *rejects(const part &at, u32 total) {
        return at.room + (total + (REVERSES ? PART_ITEMS - at.items : 0)) * sizeof(item);
    }
};
//@ end
