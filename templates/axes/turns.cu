// The driver of axes/scan.cu in which one block or cluster takes all of a line's tiles, with no tickets and no scratch.
// In each turn every block takes a tile, and sends its total to the others.
//@ include("axes/tile.cu")
//@ include("block/running.cu")
//@ if cluster > 1 then include("axes/inbox.cu") end

constexpr u32 CLUSTER = $cluster, MOST_ACROSS = $geometry.most_across;
constexpr bool ONE_TURN = $geometry.is_one_turn;

DEVICE void scan_tiles(const segments_args &args, const tiling &cut, const stand &own) {
    const u32 line = blockIdx.x / CLUSTER, rank = blockIdx.x % CLUSTER;
    const bool is_last_row = own.y == own.down - 1;
    //@ if cluster > 1 then
    // A block can be one turn ahead of another, and no more.
    __shared__ inbox<cell, CLUSTER * MOST_ACROSS> inboxes[ONE_TURN ? 1 : 2];
    const u32 expected = (ONE_TURN ? rank : CLUSTER) * own.across;
#pragma unroll
    for (u32 k = 0; k < (ONE_TURN ? 1 : 2); k++)
        if (threadIdx.x == 0)
            inboxes[k].prepare(expected);
    open_inboxes();
    //@ end
    enter_kernel();

    inner::running_value earlier[COLUMNS];
#pragma unroll 1
    for (u32 turn = 0, tile = rank; turn == 0 || (!ONE_TURN && tile < cut.tiles); turn++, tile += CLUSTER) {
        scan_tile(args, cut, own, tile_place(args, cut, line, tile), turn, [&](const cell &total) {
            const bool goes_on = !ONE_TURN && tile + CLUSTER < cut.tiles;
            if (goes_on)
                prefetch_tile(args, own, tile_place(args, cut, line, tile + CLUSTER));
            //@ if cluster > 1 then
            auto &received = inboxes[turn % 2];
            if (turn == 0)
                await_inboxes();
#pragma unroll
            for (u32 other = 0; other < CLUSTER; other++)
                if (is_last_row && (!ONE_TURN || other > rank))
                    received.send(other, rank * MOST_ACROSS + own.x, total);
            received.wait(turn / 2);
            if (!ONE_TURN && threadIdx.x == 0)
                received.expect(expected);
            const auto total_of = [&](u32 k) { return received.values[k * MOST_ACROSS + own.x]; };
            //@ else
            __syncthreads();
            if (is_last_row)
                shared_cells[own.x] = total;
            __syncthreads();
            const auto total_of = [&](u32) { return shared_cells[own.x]; };
            //@ end
            const cell in_turn = join_parts<cell, CLUSTER, 32>(rank, total_of);
            if (ONE_TURN)
                return in_turn;
            const cell all = join_parts<cell, CLUSTER, 32>(CLUSTER, total_of);
            cell before;
#pragma unroll
            for (u32 k = 0; k < COLUMNS; k++) {
                before.values[k] = turn ? inner::combine(earlier[k].total(), in_turn.values[k]) : in_turn.values[k];
                earlier[k].add(all.values[k]);
            }
            return before;
        });
        if (!ONE_TURN)
            __syncthreads();
    }
}
