// A task is a block's work: one part of a segment. Only a giant has several parts. top/tasks.cu deals the tasks out.
//@ include("top/base.cu")
//@ include("arch/arrive.cu")

constexpr bool SHARES = $(blocks_per_sm > 0); // whether a segment may have several parts
constexpr u32 LEAST_PART = $geometry.tile_items;

struct task {
    segment own;
    u32 giant; // which scratch its parts share, if there are several
    u32 part, parts;
};

// The giants' words of zeroed scratch.
template <class Words> DEVICE Words &zeroed_of(const top_args &args, const task &job) {
    return ((Words *)(args.scratch.zeroed + $(geometry.claim_bytes // 4)))[job.giant];
}

// True in the last of `parts` blocks to call it, which then sees what the others wrote. The word ends as zero.
DEVICE bool arrives_last(u32 &arrivals, u32 parts) {
    __syncthreads();
    return __syncthreads_or(threadIdx.x == 0 && ptx_arrive(&arrivals, parts - 1) == parts - 1);
}
