// One pass over an array in which every item needs a prefix of those before it. The items are cut by index into parts,
// one for a warp, and PARTS of those make a block's tile. A driver in block/tiles/ owns the tiles' order, their staging
// and the exchange of prefixes. Its run_tiles<Job>(args) calls a family's Job, always with a whole warp:
//
//   Job(args)                     after enter_kernel(); it sets `count`, at most args.input.count
//   stage(loader, args, count, part)   static; starts the part's loads, or with a prefetcher touches no memory
//   reduce(part, kept)            once they have landed; gives lane 31 the part's total, and may fill a Job::kept;
//                                 the last part's total goes unused
//   arrange(part, kept)           optional; work that needs no prefix, done while the totals travel between blocks
//   finish(part, kept, prefix)    once reduce() has returned for all of this tile and of those before it
//
// So a job may work in place, and may overwrite a count on the device with one that is no larger.
//@ include("block/stage.cu")
//@ include("block/scan.cu")

constexpr u32 PARTS = $warps;
constexpr u32 PART_ITEMS = $geometry.part.items;
constexpr u32 PART_BYTES = $geometry.part.bytes;
constexpr u32 TILE_ITEMS = PARTS * PART_ITEMS;

extern __shared__ __align__(128) unsigned char dynamic_shared[];

struct part {
    u64 first;
    u32 items; // 0 only if there are none at all
    bool last;
    u8 *room; // PART_BYTES of shared memory

    // Parts past the end reach no job.
    DEVICE bool is_live() const {
        return items || first == 0;
    }
};

// warp(), in a form that the compiler knows to be the same in all lanes.
DEVICE u32 uniform_warp() {
    return __shfl_sync(ALL_LANES, warp(), 0);
}

DEVICE bool is_live_tile(u64 count, u64 tile) {
    return tile == 0 || tile * TILE_ITEMS < count;
}

DEVICE u8 *room_at(u32 place, u32 stage) {
    return dynamic_shared + (stage * PARTS + place) * PART_BYTES;
}

DEVICE part part_at(u64 count, u64 tile, u32 place) {
    const u64 first = tile * TILE_ITEMS + place * PART_ITEMS;
    const bool last = first + PART_ITEMS >= count;
    const u32 items = !last ? PART_ITEMS : first < count ? (u32)count - (u32)first : 0;
    return {first, items, last, room_at(place, 0)};
}

template <class Job, class Args> DEVICE void prefetch_part(const Args &args, u64 count, u64 tile, u32 place) {
    const part at = part_at(count, tile, place);
    prefetcher to_l2;
    if (at.items)
        Job::stage(to_l2, args, count, at);
}

// This may come before enter_kernel(). It does nothing where the count is on the device, and so not yet known.
template <class Job, class Args> DEVICE void prefetch_early(const Args &args, u64 tile, u32 place) {
    //@ if not problem.device_count then
    prefetch_part<Job>(args, args.input.count, tile, place);
    //@ end
}

template <class Job, class Args> DEVICE void stage_part(const Args &args, u64 count, const part &at, u64 *barrier) {
    loader batch = {barrier};
    if (at.items)
        Job::stage(batch, args, count, at);
    batch.close();
}

// Waits for the part's loads and writes its total. The warp has staged LATER more parts since this one.
template <u32 LATER, class Job>
DEVICE void reduce_part(Job &job, const part &at, u64 *barrier, u32 parity, typename Job::kept &kept, value &total) {
    await_batch<LATER>(barrier, parity);
    const value found = at.is_live() ? job.reduce(at, kept) : neutral();
    if (lane() == 31)
        total = found;
}

template <class Job, class = void> constexpr bool ARRANGES = false;
template <class Job> constexpr bool ARRANGES<Job, decltype(void(&Job::arrange))> = true;

template <class Job> DEVICE void arrange_part(Job &job, const part &at, typename Job::kept &kept) {
    if constexpr (ARRANGES<Job>)
        if (at.is_live())
            job.arrange(at, kept);
}
