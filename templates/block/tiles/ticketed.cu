// The driver in which each block takes one tile, by ticket, so that it only ever waits for blocks that are running.
// lookback.cu and tree.cu include it, after they have defined prefetch_boxes and exchange.

template <class Job, class Args> DEVICE void run_tiles(const Args &args) {
    constexpr u32 AHEAD = $geometry.prefetch_tiles;
    __shared__ u64 barriers[PARTS];
    __shared__ room_for<value, PARTS> totals;
    __shared__ ticket shared_ticket;
    const u32 place = uniform_warp();
    enter_kernel();

    // The ticket is drawn first, or it would queue behind the prefetches. Some block will get the tile numbered
    // blockIdx.x, so prefetch that tile while the ticket is on its way.
    const u64 drawn = threadIdx.x == 0 ? draw_ticket(args.scratch) : 0;
    if (AHEAD == 0 || blockIdx.x < AHEAD)
        prefetch_early<Job>(args, blockIdx.x, place);
    if (place == PARTS - 1)
        prefetch_boxes(args.scratch);
    open_barriers(barriers + place);
    Job job(args);
    if (AHEAD)
        prefetch_part<Job>(args, job.count, blockIdx.x + AHEAD, place);
    if (threadIdx.x == 0)
        shared_ticket = read_ticket(args.scratch, drawn, gridDim.x);
    __syncthreads();
    const ticket held = shared_ticket;
    if (!is_live_tile(job.count, held.number))
        return;

    const part at = part_at(job.count, held.number, place);
    typename Job::kept kept = {};
    stage_part<Job>(args, job.count, at, barriers + place);
    reduce_part<0>(job, at, barriers + place, 0, kept, totals[place]);
    __syncthreads();

    const auto parts = block_scan(totals);
    const auto arrange = [&] { arrange_part(job, at, kept); };
    const value before = exchange(args.scratch, held, parts.total(), place, arrange);
    if (at.is_live())
        job.finish(at, kept, parts.extend(before, place));
}
