// A block's counts by bin, for merge_cluster.cu and merge_scratch.cu, which write each bin once. Place k is bin k %
// SLOTS of the slice, in channel k / SLOTS. Where counting goes by value, there are no more bins than values.

constexpr u32 PLACES = COUNTED * SLOTS, OWN_PLACES = (PLACES + THREADS - 1) / THREADS;

DEVICE u32 channel_of(u32 place) {
    return COUNTED == 1 ? 0 : place / SLOTS;
}

DEVICE bool is_bin(const histogram_args &args, u32 place) {
    return first_bin() + place % SLOTS < args.channels[channel_of(place)].bins;
}

DEVICE counter &output_of(const histogram_args &args, u32 place) {
    return ((counter *)args.channels[channel_of(place)].out)[first_bin() + place % SLOTS];
}

// Calls `on_place(turn, place)` for this thread's share of the first COUNT places.
template <u32 COUNT = PLACES, class OnPlace> DEVICE void visit_places(OnPlace on_place) {
#pragma unroll
    for (u32 turn = 0; turn * THREADS < COUNT; turn++)
        if ((turn + 1) * THREADS <= COUNT || turn * THREADS + threadIdx.x < COUNT)
            on_place(turn, turn * THREADS + threadIdx.x);
}

//@ if geometry.layout.by_value then
__shared__ u32 folded_totals[PLACES];

DEVICE void open_bin_totals() {
    visit_places([](u32, u32 place) { folded_totals[place] = 0; });
}

// Every thread calls it when it has counted.
DEVICE void close_bin_totals(const histogram_args &args) {
    u32 bins[OWN_PLACES] = {};
    visit_places([&](u32 turn, u32 place) { bins[turn] = bin_of_slot(args, channel_of(place), place % SLOTS); });
    __syncthreads();
    visit_places([&](u32 turn, u32 place) {
        if (bins[turn] < SLOTS)
            atomicAdd(folded_totals + channel_of(place) * SLOTS + bins[turn],
                      total_of(channel_of(place), place % SLOTS));
    });
    __syncthreads();
}

DEVICE u32 bin_total(u32 place) {
    return folded_totals[place];
}
//@ else
DEVICE void open_bin_totals() {}

DEVICE void close_bin_totals(const histogram_args &) {
    __syncthreads();
}

DEVICE u32 bin_total(u32 place) {
    return total_of(channel_of(place), place % SLOTS);
}
//@ end
