// The variant `teams`: a few lanes sort each very short row whole, with RUN items in each lane.
//@ include("top/base.cu")
//@ include("block/network.cu")

constexpr u32 RUN = $run, TEAM = $problem.row / RUN, BLOCK_ROWS = THREADS / TEAM;

DEVICE void write_sorted(const top_args &args, const segment &own, const entry (&run)[RUN], u32 member) {
    //@ if problem.ranks then
#pragma unroll 1
    for (u32 which = 0; which < args.k; which++) {
        const i64 place = place_of_rank(args, own, which);
        position at = 0; // indexing would put `run` in local memory
#pragma unroll
        for (u32 j = 0; j < RUN; j++)
            at += run[j].at * (1 << (u32)place % RUN >> j & 1);
        const bool is_inside = (u64)place < own.length;
        if (member == (is_inside ? (u32)place / RUN : 0))
            write_rank(args, own, which, is_inside ? own.items[at] : item_outside(place));
    }
    //@ else
#pragma unroll
    for (u32 j = 0; j < RUN; j++)
        if (member * RUN + j < kept_of(args, own))
            write_kept(args, own, member * RUN + j, run[j].at);
    write_padding(args, own, member, TEAM);
    //@ end
}

KERNEL wt_top(const __grid_constant__ top_args args) {
    const u32 member = threadIdx.x % TEAM;
    enter_kernel();
#pragma unroll 1
    for (u64 first = (u64)blockIdx.x * BLOCK_ROWS; first < args.segments; first += (u64)gridDim.x * BLOCK_ROWS) {
        // Rows past the last are empty.
        const segment own = segment_at(args, first + threadIdx.x / TEAM);
        entry run[RUN];
#pragma unroll
        for (u32 j = 0; j < RUN; j++) {
            const u32 at = j * TEAM + member;
            run[j] = {at, ordinal_of(at < own.length ? own.items[at] : bits_of(WORST_ORDINAL))};
        }
        sort_in_teams(run, TEAM);
        if (own.number < args.segments)
            write_sorted(args, own, run, member);
    }
}
