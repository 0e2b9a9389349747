// How a block reads one bucket's rows, where an earlier kernel has put each tile's rows in the order of their buckets.
// The bucket then has a run in each tile.
//@ include("block/counting.cu")
//@ include("block/shuffle.cu")
//@ include("block/unrolled.cu")
//@ include("block/words.cu")

struct bucket_run {
    u32 start, end;
};

// For each tile: where each bucket's run starts, and where the last ends. A tile's list is a multiple of 8 bytes.
struct run_starts {
    u16 *all;
    u32 buckets;

    DEVICE u16 *of_tile(u32 tile) const {
        return (u16 *)((u8 *)all + (u64)tile * (buckets / 4 * 8 + 8));
    }

    DEVICE bucket_run run(u32 bucket, u32 tile, u32 end_tile) const {
        const u16 *own = of_tile(tile) + bucket;
        return tile < end_tile ? bucket_run{own[0], own[1]} : bucket_run{0, 0};
    }
};

// A piece is a bucket's rows in a range of tiles. The tiles are dealt in turn to lists of up to 32 runs. A block works
// on at most one list for each warp at once, and where there are fewer lists, several warps share each.
struct bucket_piece {
    u32 bucket, first_tile, end_tile;
    bucket_run first_run; // this lane's

    DEVICE u32 list_bits() const {
        return bit_width(min((max(end_tile - first_tile, 1u) - 1) / 32, WARPS - 1));
    }

    DEVICE u32 own_tile() const {
        return first_tile + (warp() & ((1 << list_bits()) - 1));
    }

    DEVICE void start(const run_starts &starts) {
        first_run = starts.run(bucket, own_tile() + (lane() << list_bits()), end_tile);
    }
};

// A lane's rows in one turn. A quad is four rows at a multiple of four, of which some may be another bucket's.
template <u32 QUADS> struct bucket_rows {
    u32 tiles[QUADS], quads[QUADS]; // a quad with no live row points at the buffer's first
    u32 live;

    // Where a quad's items lie, given where the first tile's do.
    template <class Item> DEVICE Item *quad_at(u32 k, Item *first, u32 tile_bytes) const {
        return (Item *)((const u8 *)first + (u64)tiles[k] * tile_bytes) + 4 * quads[k];
    }

    template <class Stored, class Item>
    DEVICE void load(const Stored *first, u32 tile_bytes, Item (&items)[4 * QUADS]) const {
        each_below<QUADS>([&](u32 k) {
            const auto run =
                load_words<4 * sizeof(Stored), PIECE_OF<4 * sizeof(Stored)>>(quad_at(k, first, tile_bytes));
            each_below<4>([&](u32 row) { items[4 * k + row] = element_in<Stored>(run.words, row); });
        });
    }
};

DEVICE u32 warp_bits(u32 mine) {
    //@ if device.arch >= 80 then
    return __reduce_or_sync(ALL_LANES, mine);
    //@ else
    for (u32 apart = 16; apart > 0; apart /= 2)
        mine |= __shfl_xor_sync(ALL_LANES, mine, apart);
    return mine;
    //@ end
}

// A warp takes the runs of 32 tiles as one list of quads, so its lanes are busy however long the runs are. An empty run
// has one quad too, so that no two runs start at the same place in the list.
struct quad_list {
    u32 first_tile, tile_bits;
    u32 bounds; // of this lane's run, as two halves
    u32 before; // the quads of the earlier runs
    u32 length; // 0 if every run is empty

    DEVICE void open(u32 tile, bucket_run run) {
        const u32 own = max((run.end + 3) / 4 - run.start / 4, 1u), through = count_through(own);
        first_tile = tile, bounds = run.end << 16 | run.start, before = through - own;
        length = __any_sync(ALL_LANES, run.end > run.start) ? shuffle(through, 31) : 0;
    }

    // The whole warp calls it, and each lane takes one of the 32 quads from `first_quad` on. Gives a bit for each of
    // its rows that is the bucket's. With WHOLE, runs are made of whole quads.
    template <bool WHOLE> DEVICE u32 find(u32 first_quad, u32 &tile, u32 &in_tile) const {
        const u32 starts = warp_bits(before - first_quad < 32 ? 1u << (before - first_quad) : 0);
        const u32 holder = __popc(__ballot_sync(ALL_LANES, before < first_quad)) + __popc(starts << (31 - lane())) - 1;
        const u32 both = shuffle(bounds, holder), start = both & 0xffff,
                  later = first_quad + lane() - shuffle(before, holder);
        const i32 rows = (i32)((both >> 16) - 4 * (start / 4 + later));
        tile = rows > 0 ? first_tile + (holder << tile_bits) : 0, in_tile = rows > 0 ? start / 4 + later : 0;
        return WHOLE ? rows > 0 ? 15 : 0 : 15u << (later ? 0 : start % 4) & ((1u << min(max(rows, 0), 4)) - 1);
    }
};

// The whole block calls it, and a lane has QUADS in flight. With IN_STEP, every warp calls `visit` equally often.
template <u32 QUADS, bool WHOLE, bool IN_STEP, class Visit>
DEVICE void walk_piece(const run_starts &starts, const bucket_piece &piece, Visit visit) {
    const u32 list_bits = piece.list_bits();
    const u32 first_quad = (warp() >> list_bits) * 32 * QUADS, quad_step = (WARPS >> list_bits) * 32 * QUADS;
    u32 next_tile = piece.own_tile();
    bucket_run coming = piece.first_run;
    quad_list list = {0, list_bits};
#pragma unroll 1
    for (u32 quad = 0;; quad += quad_step) {
        for (; quad >= list.length && next_tile < piece.end_tile; quad = first_quad) {
            list.open(next_tile, coming);
            next_tile += 32 << list_bits;
            coming = starts.run(piece.bucket, next_tile + (lane() << list_bits), piece.end_tile);
        }
        if (IN_STEP ? !__syncthreads_or(quad < list.length) : quad >= list.length)
            return;
        bucket_rows<QUADS> held = {};
        each_below<QUADS>([&](u32 k) {
            if (k == 0 || quad + 32 * k < list.length)
                held.live |= list.find<WHOLE>(quad + 32 * k, held.tiles[k], held.quads[k]) << 4 * k;
        });
        visit(held);
    }
}
