// Zeroes the output within the launch that adds to it, while the samples load.
//
// A group of blocks has a cluster for each slice, and the bins are cut into a part for each of its blocks. Of the
// blocks that have the same part, the first to arrive zeroes it and signals. So a block waits only for one that is
// running, and scratch does not grow with the bins.
//@ include("block/mailbox.cu")

constexpr u32 PARTS = SLICES * CLUSTER;
constexpr u32 PART_BINS = (1 << $problem.bin_class) / PARTS;

DEVICE u32 own_part() {
    return blockIdx.x % PARTS;
}

DEVICE void zero_part(const histogram_args &args) {
#pragma unroll 1
    for (u32 channel = 0; channel < COUNTED; channel++) {
        const u32 end = min((own_part() + 1) * PART_BINS, args.channels[channel].bins);
#pragma unroll 1
        for (u32 bin = own_part() * PART_BINS + threadIdx.x; bin < end; bin += THREADS)
            ((counter *)args.channels[channel].out)[bin] = 0;
    }
}

//@ if geometry.tagged then
__shared__ ticket arrival; // its number counts the earlier blocks with the same part

struct claim {
    u64 drawn;
    u32 earlier;
};

// Before enter_kernel(), so that neither the claim nor the wait goes out to memory.
DEVICE void prefetch_claim(const scratch_args &scratch) {
    if (threadIdx.x == 32)
        ptx_prefetch(mailbox_words(scratch) + own_part());
}

// Every thread calls these two, with its first loads between them. The second has a barrier.
DEVICE claim claim_output(const scratch_args &scratch) {
    if (threadIdx.x != 0)
        return {};
    return {draw_ticket(scratch), PARTS > 1 ? atomicInc(scratch.zeroed + own_part(), gridDim.x / PARTS - 1) : 0};
}

DEVICE void zero_output(const histogram_args &args, const claim &mine) {
    if (threadIdx.x == 0) {
        const ticket held = read_ticket(args.scratch, mine.drawn, gridDim.x);
        arrival = {PARTS > 1 ? mine.earlier : held.number, held.tag};
    }
    __syncthreads();
    if (arrival.number != 0)
        return;
    zero_part(args);
    __syncthreads();
    if (threadIdx.x == 0)
        post_signal(mailbox_words(args.scratch) + own_part(), arrival.tag);
}

// Waits until the part of the cluster's block `rank` may be added to.
DEVICE void await_output(const scratch_args &scratch, u32 rank) {
    await_signal(mailbox_words(scratch) + own_part() / CLUSTER * CLUSTER + rank, arrival.tag);
}
//@ else
// The output is ready already, or each bin is written once, or this block is the only one.
struct claim {};

DEVICE void prefetch_claim(const scratch_args &) {}

DEVICE claim claim_output(const scratch_args &) {
    return {};
}

DEVICE void zero_output(const histogram_args &args, const claim &) {
    if ($(problem.raw and geometry.layout.merge == "output" and not problem.accumulate and not geometry.clear_outputs))
        zero_part(args);
    __syncthreads();
}

DEVICE void await_output(const scratch_args &, u32) {}
//@ end
