// Scan, as a job for any driver of block/tiles.cu. Usually each lane takes one run of its warp's part from shared
// memory, so a part needs one warp scan. Such a run is an odd number of vectors, which keeps the lanes on different
// banks.
//@ include("scan/run.cu")
//@ include("scan/args.h")
//@ include("block/tiles.cu")

// With KEEPS_RUNS, a lane has RUNS runs of one vector instead, 32 runs apart, and keeps them in its registers. A whole
// part of an aligned array then needs no shared memory, and its warp scans wait until its total is on its way.
constexpr bool KEEPS_RUNS = $(geometry.part.keeps_runs);

struct scan_job {
    const scan_args &args;
    u64 count;
    value init;

    struct kept {
        value before[RUNS]; // the part's earlier runs
        operand_run items[KEEPS_RUNS ? RUNS : 1];
    };

    DEVICE scan_job(const scan_args &given)
        : args(given), count(input_count(given.input)),
          init(RARELY(given.init.given) ? lift(read_scalar<result>(given.init), 0) : neutral()) {}

    static DEVICE bool is_direct(const void *array, const part &at) {
        return KEEPS_RUNS && USUALLY(at.items == PART_ITEMS && (u32)(u64)array % 16 == 0);
    }

    template <class Loader> static DEVICE void stage(Loader &loader, const scan_args &args, u64 count, const part &at) {
        if (HAS_ITEMS && (Loader::PREFETCHES || !is_direct(args.input.items, at)))
            loader.template load<PART_ITEMS * sizeof(item)>(at.room, args.input.items, count * sizeof(item),
                                                            at.first * sizeof(item), at.items * sizeof(item));
    }

    // Where the lane's run k starts in the part.
    static DEVICE u32 place_of(u32 k) {
        return (32 * k + lane()) * RUN_ITEMS;
    }

    static DEVICE u32 live_items(const part &at, u32 k) {
        return min(at.items - min(at.items, place_of(k)), RUN_ITEMS);
    }

    DEVICE item_run load_staged(const part &at, u32 k) const {
        // Parts are whole vectors, so all have the array's skew.
        return load_words<RUN_ITEMS * sizeof(item), ITEM_ALIGN>(staged(at.room, args.input.items) +
                                                                place_of(k) * sizeof(item));
    }

    // Where the part's operands lie. A map's results are put at the start of the room.
    DEVICE const u8 *operands_of(const part &at) const {
        return $(problem.map and "at.room" or "staged(at.room, args.input.items)");
    }

    DEVICE operand_run load_operands(const part &at, u32 k) const {
        return load_words<RUN_ITEMS * sizeof(operand), $(problem.map and 16 or "ITEM_ALIGN")>(
            operands_of(at) + place_of(k) * sizeof(operand));
    }

    DEVICE loaded_run own_run(const part &at, const kept &state, u32 k) const {
        const u64 index = at.first + place_of(k);
        return {KEEPS_RUNS ? state.items[k] : load_operands(at, k),
                index,
                live_items(at, k),
                {args.input, index, live_items(at, k)}};
    }

    // Replaces each run's total in `before` by that of the runs before it. Lane 31 gets the part's total.
    DEVICE value scan_runs(const part &at, kept &state) const {
        value through = neutral();
#pragma unroll
        for (u32 k = 0; k < RUNS; k++) {
            const value earlier = k ? shuffle(through, 31) : neutral(), in_row = warp_scan(state.before[k]);
            through = k ? combine(earlier, in_row) : in_row;
            const value before = from_bare(shuffle_up(bare(through), 1), live_items(at, k) > 0);
            state.before[k] = lane() ? before : earlier;
        }
        return through;
    }

    DEVICE value reduce(const part &at, kept &state) const {
        //@ if geometry.part.keeps_runs then
        if (is_direct(args.input.items, at)) {
#pragma unroll
            for (u32 k = 0; k < RUNS; k++)
                state.items[k] = bits_as<item_run>(
                    load_pack((const item *)args.input.items + at.first + lane() * RUN_ITEMS + 32 * k * RUN_ITEMS));
        } else {
#pragma unroll
            for (u32 k = 0; k < RUNS; k++)
                state.items[k] = load_staged(at, k);
        }
        //@ elseif problem.map then
        const result_run mapped = map_run(args.input, load_staged(at, 0), at.first + place_of(0), live_items(at, 0));
        __syncwarp();
        store_words(at.room + place_of(0) * sizeof(result), mapped);
        //@ end
        value totals[RUNS];
#pragma unroll
        for (u32 k = 0; k < RUNS; k++)
            state.before[k] = totals[k] = fold_run(own_run(at, state, k));
        return RUNS == 1 ? scan_runs(at, state) : shuffle(warp_reduce(fold(totals)), 0);
    }

    DEVICE void arrange(const part &at, kept &state) const {
        if (RUNS > 1)
            scan_runs(at, state);
    }

    // One lane walks the last run once more, so that the usual path need not know where the input ends.
    DEVICE void write_total(const part &at, const kept &state, const value &prefix) const {
        const u32 last_run = (max(at.items, 1u) - 1) / RUN_ITEMS;
        value sum = neutral();
#pragma unroll
        for (u32 k = 0; k < RUNS; k++) {
            const value before = shuffle(state.before[k], last_run % 32);
            sum = k == last_run / 32 ? before : sum;
        }
        sum = combine(init, combine(prefix, sum));
        if (lane() != 0)
            return;
        const operand *items = is_direct(args.input.items, at) ? (const operand *)args.input.items + at.first
                                                               : (const operand *)operands_of(at);
#pragma unroll 1
        for (u32 place = last_run * RUN_ITEMS; place < at.items; place++)
            sum = combine(sum, fold_operand(args.input, items + place, at.first + place));
        *(result *)args.out_total = count || args.init.given ? lower(sum) : identity();
    }

    DEVICE void finish(const part &at, const kept &state, const value &prefix) const {
        if (RARELY(args.out_total && at.last)) {
            write_total(at, state, prefix);
            __syncwarp(); // in place, the other lanes overwrite what it reads
        }

        result_run results[RUNS];
#pragma unroll
        for (u32 k = 0; k < RUNS; k++)
            results[k] = scan_run(own_run(at, state, k), combine(init, combine(prefix, state.before[k])));
        //@ if problem.exclusive and problem.operator.identity then
        if (at.first == 0 && lane() == 0 && !args.init.given) { // the sum of nothing is +0, which is not the neutral
            const result none = identity();
            memcpy(results, &none, sizeof none);
        }
        //@ end
        result *out = (result *)args.out + at.first;
        if (is_direct(args.out, at)) {
#pragma unroll
            for (u32 k = 0; k < RUNS; k++)
                store_words(out + lane() * RUN_ITEMS + 32 * k * RUN_ITEMS, results[k]);
            return;
        }
        __syncwarp();
#pragma unroll
        for (u32 k = 0; k < RUNS; k++)
            store_words(at.room + place_of(k) * sizeof(result), results[k]);
        store_staged(out, at.room, at.items * sizeof(result));
    }
};
//@ include("block/tiles/" .. policy.variant .. ".cu")

KERNEL wt_scan(const __grid_constant__ scan_args args) {
    open_operator(args.input);
    run_tiles<scan_job>(args);
}
