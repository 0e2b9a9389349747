// Counters of 32 bits, for shared.cu. Each slot has `copies` neighbouring ones, among which the lanes spread to avoid
// bank conflicts. The slot after the last takes the samples that are dropped.

DEVICE void open_counting() {}

struct counting {
    // In bytes, the offset of this thread's counter for slot 0.
    static DEVICE u32 own_offset(u32 channel) {
        return 4 * (channel * CHANNEL_WORDS + threadIdx.x % COPIES);
    }

    static DEVICE void count_at(u32 offset) {
        atomicAdd((u32 *)(dynamic_shared + offset), 1u);
    }

    template <u32 COUNT>
    static DEVICE void count_slots(const histogram_args &, u32 channel, const u32 (&slots)[COUNT]) {
        // From sm_80, many lanes that add 1 to the same counter cost as much as one lane, and less than a branch.
#pragma unroll
        for (const u32 slot : slots)
            if ($(device.arch >= 80) || slot < SLOTS)
                count_at(own_offset(channel) + 4 * COPIES * min(slot, SLOTS));
    }

    //@ if geometry.layout.by_value then
    // One dot product picks a byte out, scales it and adds the rest of the counter's offset.
    static DEVICE void count_values(const histogram_args &, u32 channel, const run &samples) {
        const u32 base = own_offset(channel);
#pragma unroll
        for (u32 j = 0; j < run::LENGTH; j++) {
            const u32 byte = j * CHANNELS,
                      offset = __dp4a(samples.items.words[byte / 4], 4 * COPIES << byte % 4 * 8, base);
            count_at(samples.live >> j & 1 ? offset : base + 4 * COPIES * SLOTS);
        }
    }
    //@ end
};

DEVICE void prepare_counting(const histogram_args &) {}

// The block's count for a slot.
DEVICE u32 total_of(u32 channel, u32 slot) {
    const u32 *counters = counters_of(channel) + slot * COPIES;
    //@ if copies > 1 then
    u32 total = 0;
    // Each thread starts at another vector, and so in other banks.
#pragma unroll
    for (u32 k = 0; k < COPIES / 4; k++) {
        const uint4 four = ((const uint4 *)counters)[(k + threadIdx.x * COPIES / 32) % (COPIES / 4)];
        total += four.x + four.y + four.z + four.w;
    }
    return total;
    //@ else
    return *counters;
    //@ end
}
