// The persistent driver, which loads ahead, with at most one block on each SM. In each round a block claims a tile by
// ticket and starts its loads. It reduces that tile and posts the total LEAD rounds later. It finishes the tile AHEAD
// rounds after that, by when the totals of the tiles before it have usually been posted. Beside the working warps, one
// or two spare warps draw the tickets, post the totals and keep the running total. All the warps meet at one barrier in
// each round.
//
// A block waits only for tiles with lower tickets, whose blocks are running, so any number of blocks may be resident.
//@ include("block/tiles/boxes.cu")

constexpr u32 LEAD = 2, AHEAD = $ahead, STAGES = LEAD + AHEAD, SPARE_WARPS = $geometry.spare_warps;

struct rounds_shared {
    u64 barriers[PARTS][STAGES];
    room_for<value, PARTS> totals[STAGES];
    room_for<value, 2> before; // the prefix of the tile that a round finishes, by the round's parity
    u32 claimed[8];
    u32 tag; // that the totals are posted with

    DEVICE u32 &tile_of(u32 round) {
        return claimed[round % 8];
    }

    // The block goes on until it has finished every tile that it claimed.
    DEVICE bool has_round(u32 round, u32 last_tile) {
        return round == 0 || tile_of(max(round, STAGES) - STAGES) <= last_tile;
    }
};

DEVICE u32 last_tile_of(u64 count) {
    return (max(count, 1ull) - 1) / TILE_ITEMS;
}

// The totals of the tiles so far. A warp reads a window of them at once, and adds them in aligned groups, so that the
// grouping depends on a tile's number alone, and not on which block claimed it.
struct running_total {
    static constexpr u32 WINDOW = $geometry.window, PER_LANE = WINDOW / 32, GROUPS = 4, GROUP = WINDOW / GROUPS;
    carry_tree groups;
    u32 added = 0; // the tiles in `groups`

    static DEVICE u64 *box_of(const scratch_args &scratch, u32 tile) {
        return box_in_group<PER_LANE>(scratch, tile / WINDOW, tile % WINDOW);
    }

    // The whole warp calls this, with rising tiles.
    DEVICE value before(const scratch_args &scratch, u32 tile, u32 staged_tag) {
        for (;;) {
            const u32 wanted = min(tile - added, WINDOW);
            prefix_tree<GROUP, PER_LANE, GROUPS> window;
            collect(window.held, box_of(scratch, added + lane() * PER_LANE), wanted, staged_tag);
            window.build();
#pragma unroll 1
            for (u32 group = 0; group < wanted / GROUP; group++)
                groups.add(window.total(group));
            added += wanted / GROUP * GROUP;
            if (wanted < WINDOW)
                return window.extend(groups.prefix(), wanted);
        }
    }
};

// Gives the workers the prefix of the tile that they finish in this round.
DEVICE void find_prefix(const scratch_args &scratch, running_total &earlier, u32 round, rounds_shared &shared) {
    if (round < STAGES)
        return;
    const value before = earlier.before(scratch, shared.tile_of(round - STAGES), shared.tag);
    if (lane() == 0)
        shared.before[round % 2] = before;
}

// A block draws until it gets a ticket past the end. Whoever holds the last tile also draws the tickets that a count on
// the device has left over, so the launch draws a number that every block knows, however late it starts.
template <class Args> DEVICE void claim_rounds(const Args &args, u64 drawn, u32 last_tile, rounds_shared &shared) {
    const u32 most_tiles = last_tile_of(args.input.count) + 1;
    running_total earlier;
    u32 tile = 0, tag = 0, drawing = 1; // lane 0's
    for (u32 round = 0; shared.has_round(round, last_tile); round++) {
        if (SPARE_WARPS == 1)
            find_prefix(args.scratch, earlier, round, shared);
        if (lane() == 0) {
            if (drawing) {
                const ticket held = read_ticket(args.scratch, drawn, most_tiles + gridDim.x - (drawing - 1));
                tile = held.number, tag = held.tag + 1;
            }
            shared.tile_of(round) = tile;
            if (round == 0)
                shared.tag = tag;
            if (tile < last_tile)
                ptx_prefetch(running_total::box_of(args.scratch, tile));
        }
        ptx_meet();
        if (round >= LEAD && shared.tile_of(round - LEAD) < last_tile) {
            const value total = block_scan(shared.totals[(round - LEAD) % STAGES]).total();
            if (lane() == 0)
                post(running_total::box_of(args.scratch, shared.tile_of(round - LEAD)), bare(total), tag);
        }
        // Drawing the next ticket before the post would slow large scans by up to a tenth on Hopper.
        drawing = tile < last_tile ? 1 : tile == last_tile ? most_tiles - last_tile : 0;
        if (lane() == 0 && drawing)
            drawn = draw_ticket(args.scratch, drawing);
    }
}

DEVICE void total_rounds(const scratch_args &scratch, u32 last_tile, rounds_shared &shared) {
    running_total earlier;
    for (u32 round = 0; shared.has_round(round, last_tile); round++) {
        find_prefix(scratch, earlier, round, shared);
        ptx_meet();
    }
}

template <class Job, class Args>
DEVICE void work_rounds(const Args &args, Job &job, u32 last_tile, u32 place, rounds_shared &shared) {
    const part ending = part_at(job.count, last_tile, place); // no other part is short
    const auto part_of = [&](u32 tile, u32 round) {
        const u32 items = tile < last_tile ? PART_ITEMS : tile == last_tile ? ending.items : 0;
        return part{(u64)tile * TILE_ITEMS + place * PART_ITEMS, items, tile >= last_tile && ending.last,
                    room_at(place, round % STAGES)};
    };

    u32 tiles[STAGES] = {}; // of the last rounds, the oldest first
    typename Job::kept kept[AHEAD + 1] = {};
    for (u32 round = 0; tiles[0] <= last_tile; round++) {
        const u32 landed = round - LEAD;
        if (round >= LEAD && tiles[AHEAD] <= last_tile) {
            const part at = part_of(tiles[AHEAD], landed);
            reduce_part<LEAD - 1>(job, at, &shared.barriers[place][landed % STAGES], landed / STAGES % 2, kept[AHEAD],
                                  shared.totals[landed % STAGES][place]);
            arrange_part(job, at, kept[AHEAD]);
        }
        ptx_meet();
        const u32 claimed = __shfl_sync(ALL_LANES, shared.tile_of(round), 0); // so the compiler knows it is uniform
        if (round >= STAGES) {
            const part at = part_of(tiles[0], round);
            if (at.is_live())
                job.finish(at, kept[0],
                           block_scan(shared.totals[round % STAGES]).extend(shared.before[round % 2], place));
            release_room();
        }
        //@ if device.arch < 80 then
        // Without asynchronous copies a warp waits for its loads as it stages them, so they should come from L2.
        prefetch_part<Job>(args, job.count, (u64)claimed + gridDim.x, place);
        //@ end
        stage_part<Job>(args, job.count, part_of(claimed, round), &shared.barriers[place][round % STAGES]);
#pragma unroll
        for (u32 k = 0; k < STAGES; k++)
            tiles[k] = k + 1 == STAGES || round == 0 ? claimed : tiles[k + 1];
#pragma unroll
        for (u32 k = 0; k < AHEAD; k++)
            kept[k] = kept[k + 1];
    }
}

template <class Job, class Args> DEVICE void run_tiles(const Args &args) {
    __shared__ rounds_shared shared;
    const u32 place = uniform_warp();
    if (place < PARTS) {
        // Some block will claim this tile, so it can travel while the first tickets do.
        prefetch_early<Job>(args, blockIdx.x, place);
        open_barriers(shared.barriers[place], STAGES);
    } else if (threadIdx.x == 32 * PARTS) {
        ptx_prefetch(args.scratch.tagged);
    }
    enter_kernel();

    const u64 drawn = threadIdx.x == 32 * PARTS ? draw_ticket(args.scratch) : 0;
    Job job(args);
    const u32 last_tile = last_tile_of(job.count);
    if (place < PARTS)
        work_rounds(args, job, last_tile, place, shared);
    else if (place == PARTS)
        claim_rounds(args, drawn, last_tile, shared);
    else if (SPARE_WARPS == 2)
        total_rounds(args.scratch, last_tile, shared);
}
