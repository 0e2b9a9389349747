// What both histogram kernels start with: the arguments, and a walk over the samples, one channel at a time.
//@ include("common/types.cu")
#define HISTOGRAM_CHANNELS $problem.counted
//@ include("histogram/rule.h")
//@ include("histogram/args.h")
//@ include("block/walk.cu")

typedef $problem.result.name counter;

constexpr u32 COUNTED = HISTOGRAM_CHANNELS;
constexpr u32 NO_BIN = 0xffffffff; // any number from `bins` up drops a sample

extern __shared__ __align__(128) unsigned char dynamic_shared[];

// One channel's samples from one pack: sample j is item j * CHANNELS, and counts if bit j of `live` is set.
struct run {
    static constexpr u32 LENGTH = (PACK_ITEMS + CHANNELS - 1) / CHANNELS;
    pack items;
    u32 live;

    DEVICE item operator[](u32 j) const {
        return item_in(items, j * CHANNELS);
    }
};

// Registers cannot be indexed, so the pack moves down by `skip` items, fewer than CHANNELS, one bit at a time.
DEVICE pack without_first(pack items, u32 skip) {
    constexpr u32 POSSIBLE_BITS = (CHANNELS > 2 ? 3 : CHANNELS - 1) * sizeof(item);
    const u32 bytes = skip * sizeof(item);
#pragma unroll
    for (u32 words = 2; words > 0; words--)
#pragma unroll
        for (u32 k = 0; k + words < PACK_WORDS; k++)
            if (bytes & POSSIBLE_BITS & 4 * words)
                items.words[k] = items.words[k + words];
#pragma unroll
    for (u32 k = 0; k < PACK_WORDS; k++)
        if (sizeof(item) < 4 && CHANNELS > 1)
            items.words[k] = __funnelshift_r(items.words[k], items.words[min(k + 1, PACK_WORDS - 1)], 8 * bytes);
    return items;
}

// A pack may start anywhere in a pixel. `index` is its first sample's, and `valid` has a bit for each of its items that
// is no padding.
DEVICE run channel_run(const input_args &input, const pack &items, u64 index, u32 channel, u32 valid = ~0u) {
    constexpr u32 ALWAYS = PACK_ITEMS / CHANNELS;
    const u32 phase = index % CHANNELS, skip = channel >= phase ? channel - phase : channel + CHANNELS - phase;
    const u64 pixel = index / CHANNELS + (channel < phase);
    u32 live = ALWAYS ? valid_items<ALWAYS>(input, pixel) : 0;
    if (ALWAYS < run::LENGTH && skip + ALWAYS * CHANNELS < PACK_ITEMS)
        live |= valid_items<1>(input, pixel + ALWAYS) << ALWAYS;
    if (CHANNELS == 1)
        live &= valid;
#pragma unroll
    for (u32 j = 0; CHANNELS > 1 && j < run::LENGTH; j++)
        live &= ~((~valid >> skip >> j * CHANNELS & 1) << j);
    return {without_first(items, skip), live};
}

// As walk, with `on_run(channel, run)` and `on_sample(channel, item)` for the counted channels alone.
template <class OnRun, class OnSample, class OnStart>
DEVICE void walk_samples(const input_args &input, OnRun on_run, OnSample on_sample, OnStart on_start) {
    walk(
        input, input_count(input) * CHANNELS,
        [&](const pack &items, u64 index) {
#pragma unroll
            for (u32 channel = 0; channel < COUNTED; channel++)
                on_run(channel, channel_run(input, items, index, channel));
        },
        [&](item x, u64 index) {
            if (index % CHANNELS < COUNTED && valid_items<1>(input, index / CHANNELS))
                on_sample(index % CHANNELS, x);
        },
        on_start,
        [&](const pack &items, u64 index, u32 valid) {
#pragma unroll
            for (u32 channel = 0; channel < COUNTED; channel++)
                on_run(channel, channel_run(input, items, index, channel, valid));
        });
}
