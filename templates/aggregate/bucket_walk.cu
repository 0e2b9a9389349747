// How a block reads a bucket's rows, which split_rows.cu has left as a run in each tile.

constexpr u32 BUCKET_SLICES = FIXED_GROUPS > TABLE_GROUPS ? FIXED_GROUPS / TABLE_GROUPS : 1;
constexpr u32 QUADS = $(problem.query.stored_bytes <= 8 and 2 or 1); // that a lane has in flight

// What fills one table: a bucket's rows in some tiles, and where the bucket is wider than a table, in a slice of it.
struct bucket_piece {
    u32 bucket, first_tile, end_tile, first_group;
};

struct bucket_run {
    u32 start, end;
};

DEVICE bucket_run run_in(const split_plan &plan, u32 bucket, u32 tile, u32 end_tile) {
    const u16 *starts = plan.starts + (u64)tile * (plan.buckets + 1) + bucket;
    return tile < end_tile ? bucket_run{starts[0], starts[1]} : bucket_run{0, 0};
}

// A lane's rows in one turn. A quad is four rows at a multiple of four, of which some may be another bucket's.
struct bucket_rows {
    u64 quads[QUADS];
    u32 groups[4 * QUADS];
    u32 live;

    template <class Item> DEVICE void load(const Item *from, Item (&items)[4 * QUADS]) const {
        run_of<4 * sizeof(Item)> runs[QUADS] = {};
#pragma unroll
        for (u32 k = 0; k < QUADS; k++)
            if (live >> 4 * k & 15)
                runs[k] = load_words<4 * sizeof(Item), PIECE_OF<4 * sizeof(Item)>>(from + 4 * quads[k]);
#pragma unroll
        for (u32 row = 0; row < 4 * QUADS; row++)
            items[row] = element_in<Item>(runs[row / 4].words, row % 4);
    }

    // The rows that are not live get zero, which is quicker to add than to branch round.
    template <class Aggregate>
    DEVICE void load_operands(const split_plan &plan, const Aggregate &aggregate,
                              typename Aggregate::operand (&operands)[4 * QUADS]) const {
        if constexpr (!Aggregate::IS_CONSTANT)
            load(plan.operands(aggregate), operands);
#pragma unroll
        for (u32 row = 0; row < 4 * QUADS; row++)
            operands[row] = !(live >> row & 1) ? 0 : Aggregate::IS_CONSTANT ? 1 : operands[row];
    }
};

// A warp takes the runs of 32 tiles as one list of quads, so its lanes are busy however long the runs are.
struct quad_list {
    u32 first_tile, tile_step;
    u32 bounds;  // of this lane's run, as two halves
    u32 through; // the quads up to the end of this lane's run
    u32 length;

    DEVICE void open(u32 tile, bucket_run run) {
        first_tile = tile, bounds = run.end << 16 | run.start;
        through = count_through(run.end > run.start ? (run.end + 3) / 4 - run.start / 4 : 0);
        length = shuffle(through, 31);
    }

    // The whole warp calls it. Gives a bit for each of the quad's rows that is the bucket's.
    DEVICE u32 find(u32 quad, u64 &found) const {
        u32 holder = 0;
#pragma unroll
        for (u32 step = 16; step > 0; step /= 2)
            holder += shuffle(through, holder + step - 1) <= quad ? step : 0;
        const u32 both = shuffle(bounds, holder), start = both & 0xffff, end = both >> 16;
        const u32 in_tile = (end + 3) / 4 - (shuffle(through, holder) - quad), first = 4 * in_tile;
        found = (u64)(first_tile + holder * tile_step) * (TILE / 4) + in_tile;
        const u32 rows = 15u << (max(start, first) - first) % 4 & ((1u << min(end - first, 4u)) - 1);
        return quad < length ? rows : 0;
    }
};

// Neighbouring tiles go to different warps, and where the tiles are fewer than the warps, several share each. With
// IN_ORDER, every warp calls `visit` equally often.
template <class Visit> DEVICE void walk_piece(const split_plan &plan, const bucket_piece &piece, Visit visit) {
    const u32 tiles = piece.end_tile - piece.first_tile;
    const u32 list_bits = bit_width(min(max(tiles, 1u), WARPS) - 1), lists = 1 << list_bits;
    const u32 first_quad = (warp() >> list_bits) * 32 * QUADS, quad_step = (WARPS >> list_bits) * 32 * QUADS;
    u32 next_tile = piece.first_tile + (warp() & (lists - 1));
    bucket_run coming = run_in(plan, piece.bucket, next_tile + lane() * lists, piece.end_tile);
    quad_list list = {0, lists};
#pragma unroll 1
    for (u32 quad = 0;; quad += quad_step) {
        for (; quad >= list.length && next_tile < piece.end_tile; quad = first_quad) {
            list.open(next_tile, coming);
            next_tile += 32 * lists;
            coming = run_in(plan, piece.bucket, next_tile + lane() * lists, piece.end_tile);
        }
        if (IN_ORDER ? !__syncthreads_or(quad < list.length) : quad >= list.length)
            return;

        bucket_rows held = {};
#pragma unroll
        for (u32 k = 0; k < QUADS; k++)
            if (k == 0 || quad + 32 * k < list.length)
                held.live |= list.find(quad + 32 * k + lane(), held.quads[k]) << 4 * k;
        group_key keys[4 * QUADS];
        held.load(plan.keys(), keys);
#pragma unroll
        for (u32 row = 0; row < 4 * QUADS; row++) {
            held.groups[row] = (keys[row] - piece.first_group) % TABLE_GROUPS;
            if (BUCKET_SLICES > 1 && (group_key)(keys[row] - piece.first_group) >= TABLE_GROUPS)
                held.live &= ~(1u << row);
        }
        visit(held);
    }
}
