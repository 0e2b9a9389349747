// The first step of split.cu: a block puts a tile's rows in the order of their buckets, and goes on to another tile.
//
// If a tile crowds some bucket, its repeats are combined first, and so are the next tile's while that drops many rows.
//@ if device.arch >= 90 then include("arch/outgoing.cu") end

// Dropped rows are counted in the last 32 counters, which is quicker than a branch round them. At least one unused
// counter lies between those and the last bucket's, and gives the end of that bucket's run.
constexpr u32 COUNTERS = $geometry.counters, KEPT_COUNTERS = COUNTERS - 32, DROPPED = KEPT_COUNTERS * BUCKET_GROUPS;
constexpr u32 OWN_COUNTERS = $geometry.own_counters; // of each thread that has any
constexpr u32 CROWD = $geometry.crowd;               // more of a tile's rows than even keys give a bucket

constexpr u32 STEP = STEP_OF<ROWS>;

DEVICE u32 dropped_address() {
    return DROPPED + lane() * BUCKET_GROUPS;
}

// A thread's rows, as the first step stores them.
struct stored_rows {
    u32 addresses[ROWS];
    //@ for number in ipairs(problem.query.aggregates) do
    aggregate_$number::operand operands_$number[ROWS];

    DEVICE auto &operands(const aggregate_$number &) {
        return operands_$number;
    }
    //@ end
};
//@ if not problem.query.has_custom then include("aggregate/repeats.cu") end

struct split_room {
    u32 counts[COUNTERS]; // zeros between tiles
    u32 places[COUNTERS]; // where each bucket's next row goes
    row_count totals[COUNTERS];
    u8 tile[$geometry.staged_bytes];
};

DEVICE split_room &room() {
    return *(split_room *)dynamic_shared;
}

__shared__ u32 own_notes[AGGREGATES + 1], kept_rows;

// After this and a barrier, the last tile's copy has finished reading the room's `tile`.
DEVICE void await_copy() {
    //@ if device.arch >= 90 then
    if (threadIdx.x == THREADS - 1)
        ptx_await_bulk_stores();
    //@ end
}

DEVICE bool has_counters() {
    return threadIdx.x < COUNTERS / OWN_COUNTERS;
}

// Clears the counts, and turns them into places. With `minds_crowds`, a crowded bucket makes it only clear the counts,
// and give false.
DEVICE bool place_buckets(const split_plan &plan, u32 tile, bool minds_crowds) {
    __shared__ u32 of_warp[WARPS];
    const u32 first = threadIdx.x * OWN_COUNTERS;
    run_of<4 * OWN_COUNTERS> counts = {};
    u32 before = 0, greatest = 0;
    if (has_counters()) {
        counts = load_words<4 * OWN_COUNTERS, 16>(room().counts + first);
        store_words(room().counts + first, run_of<4 * OWN_COUNTERS>{});
        u32 own = 0;
        each_below<OWN_COUNTERS>([&](u32 k) { own += counts.words[k], greatest = max(greatest, counts.words[k]); });
        before = count_through(own);
        if (lane() == 31)
            of_warp[warp()] = before;
        before -= own;
    }
    if (__syncthreads_or(minds_crowds && first < KEPT_COUNTERS && greatest > CROWD))
        return false;
    if (has_counters()) {
        if (COUNTERS > 32 * OWN_COUNTERS)
            before += warp_sum(lane() < warp() ? of_warp[lane()] : 0);
        run_of<4 * OWN_COUNTERS> places;
        run_of<2 * OWN_COUNTERS> starts;
        row_count most = 0;
        each_below<OWN_COUNTERS>([&](u32 k) {
            put_element(starts.words, k, (u16)(places.words[k] = before));
            before += counts.words[k];
            most = max(most, room().totals[first + k] += counts.words[k]);
        });
        store_words(room().places + first, places);
        each_below<OWN_COUNTERS / 4>([&](u32 k) {
            if (first + 4 * k <= plan.starts.buckets)
                ((uint2 *)(plan.starts.of_tile(tile) + first))[k] = element_in<uint2>(starts.words, k);
        });
        if (threadIdx.x == KEPT_COUNTERS / OWN_COUNTERS)
            kept_rows = places.words[0];
        if (RARELY(most > plan.quota && first < KEPT_COUNTERS && plan.most_parts))
            atomicOr(own_notes + AGGREGATES, 1u);
    }
    await_copy();
    __syncthreads();
    return true;
}

DEVICE void stage_row(const table_args &args, stored_rows &rows, u32 row, u32 place) {
    if (rows.addresses[row] >= DROPPED)
        return;
    ((group_key *)room().tile)[place] = rows.addresses[row];
    each_aggregate(args,
                   [&](auto aggregate) { operands_in(room().tile, aggregate)[place] = rows.operands(aggregate)[row]; });
}

// Each row takes the next place of its bucket.
DEVICE void stage_rows(const table_args &args, stored_rows &rows) {
    const auto next_place = [&](u32 row) { return room().places + rows.addresses[row] / BUCKET_GROUPS; };
    if constexpr (IN_ORDER) {
        u32 peers[ROWS], places[ROWS];
        each_row([&](u32 row) { peers[row] = __match_any_sync(ALL_LANES, rows.addresses[row] / BUCKET_GROUPS); });
        take_turns([&] {
            each_row([&](u32 row) {
                const u32 rank = __popc(peers[row] & lanes_below());
                const u32 before = rank == 0 ? atomicAdd(next_place(row), (u32)__popc(peers[row])) : 0;
                places[row] = shuffle(before, __ffs(peers[row]) - 1) + rank;
                __syncwarp();
            });
        });
        return each_row([&](u32 row) { stage_row(args, rows, row, places[row]); });
    }
    each_below<ROWS / STEP>([&](u32 step) {
        u32 places[STEP];
        each_below<STEP>([&](u32 k) { places[k] = atomicAdd(next_place(step * STEP + k), 1u); });
        each_below<STEP>([&](u32 k) { stage_row(args, rows, step * STEP + k, places[k]); });
    });
}

// `combines` says whether the repeats are combined at once, and is then set for the next tile.
DEVICE void split_tile(const split_plan &plan, const tile_rows &held, u32 tile, u32 &combines) {
    stored_rows rows;
    each_aggregate(plan.args, [&](auto aggregate) { aggregate.read_all(held, rows.operands(aggregate)); });
    each_row(
        [&](u32 row) { rows.addresses[row] = held.counts(row) ? address_of(held.groups[row]) : dropped_address(); });
#pragma unroll 1
    for (bool is_combined = combines;; is_combined = true) {
        //@ if not problem.query.has_custom then
        if (RARELY(is_combined)) {
            await_copy();
            combines = combine_repeats(plan.args, rows, room().tile);
        }
        //@ end
        each_row([&](u32 row) { atomicAdd(room().counts + rows.addresses[row] / BUCKET_GROUPS, 1u); });
        __syncthreads();
        if (USUALLY(place_buckets(plan, tile, !IN_ORDER && !is_combined)))
            break;
    }
    each_row([&](u32 row) { hold_until_here(rows.addresses[row]); }); // or their counters would take registers too
    each_float_sum(plan.args, [&](auto aggregate, auto fixed) {
        atomicMax(own_notes + aggregate.INDEX, fixed.finite_level(rows.operands(aggregate)) + 1);
    });
    stage_rows(plan.args, rows);
}

// The whole block calls it. From sm_90 one thread starts the copy, and the others go on.
DEVICE void copy_out(void *to, const void *staged, u32 bytes) {
    //@ if device.arch >= 90 then
    if (threadIdx.x == THREADS - 1 && bytes)
        ptx_start_bulk_store(to, staged, (bytes + 15) / 16 * 16);
    //@ else
#pragma unroll 2
    for (u32 k = threadIdx.x; 16 * k < bytes; k += THREADS)
        ((uint4 *)to)[k] = ((const uint4 *)staged)[k];
    //@ end
}

DEVICE void write_notes(const split_plan &plan) {
    if (threadIdx.x <= AGGREGATES)
        plan.notes[threadIdx.x * gridDim.x + blockIdx.x] = own_notes[threadIdx.x];
    if (RARELY(own_notes[AGGREGATES]))
#pragma unroll 1
        for (u32 bucket = threadIdx.x; bucket < plan.starts.buckets; bucket += THREADS)
            if (room().totals[bucket] > plan.quota)
                atomicAdd(plan.survey().excess + bucket, (u64)room().totals[bucket] - plan.quota);
}

DEVICE void split_rows(const split_plan &plan) {
    const table_args &args = plan.args;
    prefetch_rows(args, blockIdx.x);
    fill_words<sizeof(split_room) - sizeof room().tile>(dynamic_shared, 0);
    if (threadIdx.x <= AGGREGATES)
        own_notes[threadIdx.x] = 0;
    if (threadIdx.x < AGGREGATES)
        common_levels[threadIdx.x] = 0;
    __syncthreads();
    enter_kernel();
    open_table(args);
    u32 combines = 0;
    walk_tiles<$ahead>(args, {0, 1, group_count(args)}, [&](const tile_rows &held) {
        const u32 tile = held.first / TILE;
        split_tile(plan, held, tile, combines);
        //@ if device.arch >= 90 then
        ptx_fence_before_bulk();
        //@ end
        __syncthreads();
        copy_out(plan.tile_at(tile), room().tile, kept_rows * sizeof(group_key));
        each_aggregate(args, [&](auto aggregate) {
            copy_out(operands_in(plan.tile_at(tile), aggregate), operands_in(room().tile, aggregate),
                     kept_rows * sizeof(typename decltype(aggregate)::stored));
        });
        return true;
    });
    write_notes(plan);
    await_copy();
}
