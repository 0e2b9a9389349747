// The second step of split.cu, for far more groups than rows.
//
// Spare blocks of the first step write the identity to every group. Each block here has one bucket, whose rows it adds
// to a hash table, and it writes only the groups that it finds. If those are too many for the table, the block starts
// again with a narrower range of its groups, and widens the range where the groups thin out.

constexpr u32 MOST_KEYS = TABLE_GROUPS / 2, NO_KEY = ~0u;

// For the blocks from y = 1 on, which are many, so that the SMs get equal shares. A thread's run is one store, so that
// a warp writes whole sectors.
DEVICE void clear_outputs(const table_args &args) {
    const u32 first = ((blockIdx.y - 1) * gridDim.x + blockIdx.x) * THREADS + threadIdx.x;
    enter_kernel();
    each_aggregate(args, [&](auto aggregate) {
        constexpr u32 RUN = sizeof(typename decltype(aggregate)::result) > 4 ? 2 : 4;
        decltype(aggregate.identity()) none[RUN];
        each_below<RUN>([&](u32 k) { none[k] = aggregate.identity(); });
#pragma unroll 1
        for (u32 group = RUN * first; group < group_count(args); group += RUN * THREADS * gridDim.x * (gridDim.y - 1))
            write_results(aggregate, group, none, group_count(args) - group);
    });
}

// For each slot of the table, its group's place in the bucket.
DEVICE u32 *slot_keys() {
    return (u32 *)(dynamic_shared + CELLS_BYTES + EXTRAS_BYTES);
}

__shared__ u32 key_count;

// Gives each `live` key a slot. Any slot serves once there are too many keys, since the table is then of no use.
DEVICE void find_slots(const u32 (&keys)[4], u32 live, u32 (&slots)[4]) {
    each_below<4>([&](u32 k) { slots[k] = __umulhi(keys[k] * 0x9e3779b1u, TABLE_GROUPS); });
    u32 added = 0;
#pragma unroll 1
    for (u32 tries = 1; live; tries++) {
        u32 found[4] = {};
        each_below<4>([&](u32 k) {
            if (live >> k & 1)
                found[k] = atomicCAS(slot_keys() + slots[k], NO_KEY, keys[k]);
        });
        each_below<4>([&](u32 k) {
            added += found[k] == NO_KEY;
            if (found[k] == NO_KEY || found[k] == keys[k])
                live &= ~(1u << k);
            slots[k] = live >> k & 1 ? (slots[k] + tries) % TABLE_GROUPS : slots[k]; // which comes to every slot
        });
        if (RARELY(tries % 8 == 0) && (tries == TABLE_GROUPS || atomicAdd(&key_count, 0u) > MOST_KEYS))
            break;
    }
    atomicAdd(&key_count, added);
}

// Adds the rows whose groups are among the bucket's `count` places from `first` on.
DEVICE void add_rows(const split_plan &plan, table_filler<false> &filler, const bucket_rows<1> &held, u32 first,
                     u32 count) {
    u32 keys[4], slots[4], live = held.live;
    held.load((const group_key *)plan.rows, TILE_BYTES, keys);
    each_aggregate(plan.args, [&](auto aggregate) {
        typename decltype(aggregate)::operand values[4];
        held.load(operands_in(plan.rows, aggregate), TILE_BYTES, values);
        if (aggregate.INDEX == 0) {
            each_below<4>([&](u32 k) { keys[k] %= BUCKET_GROUPS, live &= ~((u32)(keys[k] - first >= count) << k); });
            find_slots(keys, live, slots);
        }
        each_below<4>([&](u32 k) { values[k] = live >> k & 1 ? values[k] : 0; });
        filler.add(aggregate, slots, values, live);
    });
}

// The whole block calls it, and then needs a barrier.
DEVICE void clear_slots(const table_args &args) {
    clear_table(args);
    fill_words<4 * TABLE_GROUPS>(slot_keys(), NO_KEY);
    if (threadIdx.x == 0)
        key_count = 0;
}

DEVICE void write_slots(const table_filler<false> &filler) {
    filler.read<false>(TABLE_GROUPS, [&](auto aggregate, u32 slot, const auto &totals, u32) {
        each_below<sizeof totals / sizeof *totals>([&](u32 k) {
            if (const u32 key = slot_keys()[slot + k]; key != NO_KEY)
                write_results(aggregate, group_at(blockIdx.x, key), {totals[k]}, 1);
        });
    });
}

DEVICE void aggregate_buckets(const split_plan &plan) {
    const table_args &args = plan.args;
    enter_kernel();
    bucket_piece piece = {blockIdx.x, 0, (u32)tiles_of(input_count(args.input))};
    piece.start(plan.starts);
    clear_slots(args);
    read_notes(plan);
    table_filler<false> filler = {args, (u32)args.input.count};
#pragma unroll 1
    for (u32 first = 0, count = plan.own_groups;;) {
        filler.fill([&] {
            walk_piece<1, false, IN_ORDER>(
                plan.starts, piece, [&](const bucket_rows<1> &held) { add_rows(plan, filler, held, first, count); });
        });
        if (USUALLY(key_count <= MOST_KEYS)) {
            write_slots(filler);
            if (USUALLY((first += count) >= plan.own_groups))
                return;
            count *= key_count <= MOST_KEYS / 4 ? 4 : 1;
        } else {
            count = max(count / 4, MOST_KEYS);
        }
        __syncthreads();
        clear_slots(args);
        __syncthreads();
    }
}
