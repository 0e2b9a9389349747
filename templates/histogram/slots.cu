// A block's counters in shared memory, for one slice of the bins.
//
// A slot is a bin of the slice or, where counting goes `by_value`, one value of a narrow sample, whose bin is found
// once, at the end.
//@ include("histogram/bins.cu")
//@ include("block/shuffle.cu")
//@ local halves, by_value = policy.halves == 1, geometry.layout.by_value

constexpr u32 COPIES = $copies;
constexpr u32 SLOTS = $geometry.layout.slots;
constexpr u32 WORDS = SLOTS / $(halves and 2 or 1);
constexpr u32 CHANNEL_WORDS = $geometry.layout.channel_words; // with room for the samples that are dropped

DEVICE u32 *counters_of(u32 channel) {
    return (u32 *)dynamic_shared + channel * CHANNEL_WORDS;
}

DEVICE u32 first_bin() {
    return blockIdx.x / CLUSTER % SLICES * SLOTS;
}

// A sample that does not count in this slice gets SLOTS or more.
DEVICE u32 slot_of(const histogram_args &args, u32 channel, item x) {
    return $(by_value and "to_words(x).words[0] % SLOTS" or "exact_bin(args, channel, x) - first_bin()");
}

DEVICE u32 bin_of_slot(const histogram_args &args, u32 channel, u32 slot) {
    return $(by_value and "exact_bin(args, channel, bits_as<item>(slot))" or "first_bin() + slot");
}

DEVICE void clear_counters() {
    constexpr u32 CLEARED = COUNTED * CHANNEL_WORDS / 4;
#pragma unroll
    for (u32 first = 0; first < CLEARED; first += THREADS)
        if (first + THREADS <= CLEARED || first + threadIdx.x < CLEARED)
            ((uint4 *)dynamic_shared)[first + threadIdx.x] = {0, 0, 0, 0};
}

DEVICE void add_to_output(const histogram_args &args, u32 channel, u32 bin, counter amount) {
    if (amount && bin < args.channels[channel].bins)
        atomicAdd((counter *)args.channels[channel].out + bin, amount);
}
