// The driver for small inputs: one block, or one of Hopper's clusters, with no scratch. Every warp passes its total to
// every block through shared memory. Larger inputs take several turns.
//@ include("block/tiles.cu")
//@ if blocks > 1 then include("arch/cluster.cu") include("arch/send.cu") end

constexpr u32 BLOCKS = $blocks;

// The totals of all the cluster's parts. Turns alternate between two sets, so one barrier a turn is enough.
//@ if blocks > 1 then
struct part_totals {
    struct alignas(value) slot : words_of<value> {};
    u64 barriers[2];
    slot slots[2][BLOCKS * PARTS];

    DEVICE void open() {
        if (threadIdx.x == 0) { // with an address for each thread, racecheck also counts those that skip this
            ptx_barrier_init(barriers, 1);
            ptx_barrier_init(barriers + 1, 1);
            ptx_fence_barrier_init();
        }
        ptx_cluster_arrive_relaxed();
    }

    // Nobody sends to a block before it has opened its barriers.
    DEVICE void await_open() {
        ptx_cluster_wait();
    }

    // Every thread calls it, and lane 31 passes its part's total. `meanwhile()` runs while the totals travel.
    template <class Work> DEVICE auto share(u32 turn, u32 own, const value &total, Work meanwhile) {
        u64 *barrier = barriers + turn % 2;
        const words_of<value> sent = to_words(shuffle(total, 31));
        if (lane() < BLOCKS)
#pragma unroll
            for (u32 k = 0; k < sent.count; k++)
                ptx_send(slots[turn % 2][own].words + k, sent.words[k], barrier, lane());
        if (threadIdx.x == 0)
            ptx_barrier_arrive_expecting(barrier, BLOCKS * PARTS * sizeof sent);
        meanwhile();
        while (!ptx_try_receive(barrier, turn / 2 % 2)) {
        }
        return block_scan<BLOCKS * PARTS>([&](u32 k) { return bits_as<value>(slots[turn % 2][k]); });
    }
};
//@ else
struct part_totals {
    room_for<value, PARTS> totals[2];

    DEVICE void open() {}

    DEVICE void await_open() {}

    template <class Work> DEVICE auto share(u32 turn, u32 own, const value &total, Work meanwhile) {
        if (lane() == 31)
            totals[turn % 2][own] = total;
        meanwhile();
        __syncthreads();
        return block_scan(totals[turn % 2]);
    }
};
//@ end

template <class Job, class Args> DEVICE void run_tiles(const Args &args) {
    __shared__ u64 barriers[PARTS];
    __shared__ part_totals totals;
    const u32 place = uniform_warp(), own = block_index() * PARTS + place;
    prefetch_early<Job>(args, block_index(), place);
    totals.open();
    open_barriers(barriers + place);
    enter_kernel();

    Job job(args);
    carry_tree earlier;
    value carry = neutral();
    for (u32 turn = 0;; turn++) {
        const part at = part_at(job.count, (u64)turn * BLOCKS + block_index(), place);
        typename Job::kept kept = {};
        stage_part<Job>(args, job.count, at, barriers + place);
        if (turn == 0)
            totals.await_open();
        await_batch<0>(barriers + place, turn % 2);
        const value total = at.is_live() ? job.reduce(at, kept) : neutral();
        const auto parts = totals.share(turn, own, total, [&] { arrange_part(job, at, kept); });
        if (at.is_live())
            job.finish(at, kept, parts.extend(carry, own));
        if (!RARELY(is_live_tile(job.count, (u64)(turn + 1) * BLOCKS)))
            return;
        earlier.add(parts.total());
        carry = earlier.prefix();
        release_room();
    }
}
