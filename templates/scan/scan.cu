// Scan, as a job for any driver of block/tiles.cu. Each lane takes one run of its warp's part from shared memory, so a
// part needs one warp scan. A run is an odd number of vectors, which keeps the lanes on different banks.
//@ include("scan/run.cu")
//@ include("scan/args.h")
//@ include("block/tiles.cu")

struct scan_job {
    const scan_args &args;
    u64 count;
    value init;

    struct kept {
        value before; // the part's earlier runs
    };

    DEVICE scan_job(const scan_args &given)
        : args(given), count(input_count(given.input)),
          init(RARELY(given.init.given) ? lift(read_scalar<result>(given.init), 0) : neutral()) {}

    template <class Loader> static DEVICE void stage(Loader &loader, const scan_args &args, u64 count, const part &at) {
        if (HAS_ITEMS)
            loader.template load<PART_ITEMS * sizeof(item)>(at.room, args.input.items, count * sizeof(item),
                                                            at.first * sizeof(item), at.items * sizeof(item));
    }

    DEVICE const u8 *own_run(const part &at) const {
        // Parts are whole vectors, so all have the array's skew.
        return staged(at.room, args.input.items) + lane() * RUN_ITEMS * sizeof(item);
    }

    DEVICE loaded_run load_own_run(const part &at) const {
        const u64 index = at.first + lane() * RUN_ITEMS;
        return {load_words<RUN_ITEMS * sizeof(item), ITEM_ALIGN>(own_run(at)),
                index,
                live_items(at),
                {args.input, index, live_items(at)}};
    }

    static DEVICE u32 live_items(const part &at) {
        return min(at.items - min(at.items, lane() * RUN_ITEMS), RUN_ITEMS);
    }

    DEVICE value reduce(const part &at, kept &state) const {
        const value through = warp_scan(fold_run(args.input, load_own_run(at)));
        const value before = from_bare(shuffle_up(bare(through), 1), live_items(at) > 0);
        state.before = lane() ? before : neutral();
        return through;
    }

    // The lane that has the last item walks its run once more, so that the others need not know where the input ends.
    DEVICE void write_total(const part &at, u64 index, value sum) const {
#pragma unroll 1
        for (u32 k = 0; k < live_items(at); k++)
            sum = combine(sum, fold_item(args.input, load_item((const item *)own_run(at) + k), index + k));
        *(result *)args.out_total = count || args.init.given ? lower(sum) : identity();
    }

    DEVICE void finish(const part &at, const kept &state, const value &prefix) const {
        const u64 index = at.first + lane() * RUN_ITEMS;
        const value start = combine(init, combine(prefix, state.before));
        if (RARELY(args.out_total && at.last) && lane() == (max(at.items, 1u) - 1) / RUN_ITEMS)
            write_total(at, index, start);

        result_run results = scan_run(args.input, load_own_run(at), start);
        //@ if problem.exclusive and problem.operator.identity then
        if (index == 0 && !args.init.given) { // the sum of nothing is +0, which is not the neutral
            const result none = identity();
            memcpy(&results, &none, sizeof none);
        }
        //@ end
        __syncwarp();
        store_words(at.room + lane() * RUN_ITEMS * sizeof(result), results);
        store_staged((result *)args.out + at.first, at.room, at.items * sizeof(result));
    }
};
//@ include("block/tiles/" .. policy.variant .. ".cu")

KERNEL wt_scan(const __grid_constant__ scan_args args) {
    open_operator(args.input);
    run_tiles<scan_job>(args);
}
