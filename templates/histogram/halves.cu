// Counters of 16 bits, for shared.cu. Slots s and s + WORDS share a word. A thread whose addition finds a half's top
// bit set moves that bit to the output before it counts its next run. So no half ever wraps.
//
// Lanes that add to one word take turns. So after a channel's own words come 32 for the samples that are dropped, and
// then a stand-in for each lane, which takes that lane's additions to the most common word.

constexpr u32 TOP_BITS = 0x80008000, DROPPED = WORDS, STAND_INS = WORDS + 32;
static_assert(THREADS * run::LENGTH < 0x8000, "the additions that may find a top bit set must fit below it");
__shared__ u32 common_votes[COUNTED]; // the most common word, plus WORDS times its votes

DEVICE u32 common_word(u32 channel) {
    return common_votes[channel] % WORDS;
}

DEVICE void open_counting() {
    if (threadIdx.x < COUNTED)
        common_votes[threadIdx.x] = 0;
}

// What counts one sample: `one` is added to the word that lies `offset` bytes into the channel's counters.
struct increment {
    u32 offset, one;
};

DEVICE increment increment_of(u32 slot) {
    slot = min(slot, WORDS + DROPPED + lane());
    u32 half = (WORDS - 1 - slot) >> 31;
    asm("" : "+r"(half)); // so that it is multiplied; bit operations would crowd one of the SM's pipes
    return {4 * slot + half * (0 - 4 * WORDS), 1 + half * 0xffff};
}

DEVICE u32 *word_at(u32 channel, u32 offset) {
    return (u32 *)((u8 *)counters_of(channel) + offset);
}

DEVICE void add_halves(const histogram_args &args, u32 channel, u32 word, u32 low, u32 high) {
#pragma unroll 1
    for (u32 half = 0; half < 2; half++)
        add_to_output(args, channel, bin_of_slot(args, channel, word + half * WORDS), half ? high : low);
}

// Moves the top bits of a word's halves to the output.
DEVICE void drain(const histogram_args &args, u32 channel, u32 offset) {
    const u32 taken = atomicAnd(word_at(channel, offset), ~TOP_BITS) & TOP_BITS, word = offset / 4;
    if (!taken || word - DROPPED < 32)
        return;
    add_halves(args, channel, word < WORDS ? word : common_word(channel), taken & 0xffff, taken >> 16);
}

struct counting {
    u32 common_offsets[COUNTED], stand_in;

    DEVICE counting() : stand_in(4 * (STAND_INS + lane())) {
#pragma unroll
        for (u32 channel = 0; channel < COUNTED; channel++)
            common_offsets[channel] = 4 * common_word(channel);
        hold_until_here(stand_in);
    }

    DEVICE increment spread(u32 channel, increment added) const {
        return {added.offset == common_offsets[channel] ? stand_in : added.offset, added.one};
    }

    // `increment_at(k)` gives the increment of `slots[k]`. All the additions start before any result is looked at.
    template <u32 COUNT, class IncrementAt>
    DEVICE void add(const histogram_args &args, u32 channel, u32 (&slots)[COUNT], IncrementAt increment_at) const {
        u32 before[COUNT], seen = 0;
#pragma unroll
        for (u32 k = 0; k < COUNT; k++) {
            const increment added = spread(channel, increment_at(k));
            seen |= before[k] = atomicAdd(word_at(channel, added.offset), added.one);
        }
        const u32 together = __activemask();
        if (USUALLY(!__any_sync(together, seen & TOP_BITS)))
            return;
        // Registers cannot be indexed, so the samples move to the front in turn.
#pragma unroll 1
        for (u32 turn = 0; turn < COUNT; turn++) {
            if (before[0] & TOP_BITS)
                drain(args, channel, spread(channel, increment_of(slots[0])).offset);
#pragma unroll
            for (u32 k = 1; k < COUNT; k++)
                slots[k - 1] = slots[k], before[k - 1] = before[k];
        }
        __syncwarp(together); // or the lanes may stay apart, and take turns for the rest of the kernel
    }

    template <u32 COUNT> DEVICE void count_slots(const histogram_args &args, u32 channel, u32 (&slots)[COUNT]) const {
        add(args, channel, slots, [&](u32 k) { return increment_of(slots[k]); });
    }

    //@ if geometry.layout.by_value then
    // A 2-byte sample's top bit picks the half, and its other bits the word. A dot product makes each of the two
    // numbers.
    DEVICE void count_values(const histogram_args &args, u32 channel, const run &samples) const {
        run_bins slots;
#pragma unroll
        for (u32 j = 0; j < run::LENGTH; j++)
            slots[j] = samples.live >> j & 1 ? slot_of(args, channel, samples[j]) : NO_BIN;
        add(args, channel, slots, [&](u32 j) {
            const u32 pair = samples.items.words[j * CHANNELS / 2], place = j * CHANNELS % 2;
            const u32 tops = (pair & TOP_BITS) >> 15;
            const increment counted = {__dp2a_lo(pair & ~TOP_BITS, 4u << 8 * place, 0u),
                                       place ? __dp2a_hi(0xffffu, tops, 1u) : __dp2a_lo(0xffffu, tops, 1u)};
            return samples.live >> j & 1 ? counted : increment_of(NO_BIN);
        });
    }
    //@ end
};

// Finds the most common word by a vote: each thread samples one pixel, and the counters themselves tally the votes. A
// counter may be drained at any time afterwards, so this also waits until the output is zeroed.
DEVICE void prepare_counting(const histogram_args &args) {
    const u64 count = input_count(args.input);
    const item *pixel = item_address(args.input, count / THREADS * threadIdx.x * CHANNELS);
#pragma unroll 1
    for (u32 channel = 0; channel < COUNTED; channel++) {
        const u32 slot = count ? slot_of(args, channel, pixel[channel]) : SLOTS, word = slot % WORDS;
        const u32 votes = slot < SLOTS ? atomicAdd(counters_of(channel) + word, 1) : 0;
        if (votes)
            atomicMax(common_votes + channel, votes * WORDS + word);
        __syncthreads();
        if (slot < SLOTS && !votes)
            counters_of(channel)[word] = 0;
    }
    if (threadIdx.x < CLUSTER)
        await_output(args.scratch, threadIdx.x);
    __syncthreads();
}

DEVICE void merge_stand_ins(const histogram_args &args) {
    if (warp() >= COUNTED)
        return;
    const u32 both = counters_of(warp())[STAND_INS + lane()];
    const u32 low = count_through(both & 0xffff), high = count_through(both >> 16);
    if (lane() == 31)
        add_halves(args, warp(), common_word(warp()), low, high);
}
