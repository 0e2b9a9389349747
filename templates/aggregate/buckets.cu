// The second step of split.cu: a block aggregates one bucket, or one part of it. Where a bucket is wider than a table,
// a block for each slice of it reads the same rows.
//
// The order of a run's rows differs from call to call. So for float sums the rows are read twice: once to find each
// group's scale, and once to add them at that scale, which gives the same integers in any order.

constexpr u32 BUCKET_SLICES = BUCKET_GROUPS / TABLE_GROUPS;
constexpr u32 QUADS = $(problem.query.stored_bytes <= 8 and 2 or 1); // that a lane has in flight

struct tile_range {
    u32 first, end;
};

struct bucket_run {
    u32 start, end;
};

DEVICE bucket_run run_in(const split_buffers &buffers, u32 bucket, u32 tile, u32 end_tile) {
    const u16 *starts = buffers.starts + (u64)tile * (buffers.buckets + 1) + bucket;
    return tile < end_tile ? bucket_run{starts[0], starts[1]} : bucket_run{0, 0};
}

// The parts of the buckets that have any are numbered in order. The whole block calls it.
DEVICE bucket_part find_part(const table_args &args, const split_buffers &buffers, u32 place) {
    constexpr u32 OWN = (MOST_BUCKETS + THREADS - 1) / THREADS;
    __shared__ bucket_part found;
    if (threadIdx.x == 0)
        found = {};
    u32 counts[OWN], own = 0;
#pragma unroll
    for (u32 k = 0; k < OWN; k++) {
        const u64 rows = threadIdx.x * OWN + k < buffers.buckets ? bucket_totals(args)[threadIdx.x * OWN + k] : 0;
        own += counts[k] = rows > buffers.quota ? (rows + buffers.quota - 1) / buffers.quota : 0;
    }
    u32 number = place - count_before(own).before;
#pragma unroll
    for (u32 k = 0; k < OWN; number -= counts[k++])
        if (number < counts[k])
            found = {threadIdx.x * OWN + k, number, counts[k], 0};
    __syncthreads();
    return found;
}

// A part has the tiles whose runs start in its share of the bucket's rows. The whole block calls it.
DEVICE tile_range tiles_of_part(const split_buffers &buffers, const bucket_part &part, u32 tiles) {
    const u32 own_tiles = (tiles + THREADS - 1) / THREADS, first = threadIdx.x * own_tiles;
    const auto length = [&](u32 tile) {
        const bucket_run run = run_in(buffers, part.bucket, tile, tiles);
        return run.end - run.start;
    };
    u64 own = 0;
#pragma unroll 4
    for (u32 k = 0; k < own_tiles; k++)
        own += length(first + k);
    __shared__ tile_range found;
    if (threadIdx.x == 0)
        found = {0, 0};
    const wt::scanned<u64> scanned = count_before(own);
    const u64 share = (scanned.total + part.count - 1) / part.count;
    // Gives `bound` the tile after the one that holds the last of so many rows.
    const auto find = [&](u64 rows, u32 &bound) {
        u32 tile = first;
        for (u64 before = scanned.before; before < rows && scanned.before + own >= rows; bound = tile)
            before += length(tile++);
    };
    find(min(part.number * share, scanned.total), found.first);
    find(min((part.number + 1) * share, scanned.total), found.end);
    __syncthreads();
    return found;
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
                runs[k] = load_words<4 * sizeof(Item), sizeof(Item) < 4 ? 4 * sizeof(Item) : 16>(from + 4 * quads[k]);
#pragma unroll
        for (u32 row = 0; row < 4 * QUADS; row++)
            items[row] = element_in<Item>(runs[row / 4].words, row % 4);
    }

    // The rows that are not live get zero, which is quicker to add than to branch round.
    template <class Aggregate>
    DEVICE void load_operands(const split_buffers &buffers, const Aggregate &aggregate,
                              typename Aggregate::operand (&operands)[4 * QUADS]) const {
        if constexpr (!Aggregate::IS_CONSTANT)
            load(buffers.operands(aggregate), operands);
#pragma unroll
        for (u32 row = 0; row < 4 * QUADS; row++)
            operands[row] = !(live >> row & 1) ? 0 : Aggregate::IS_CONSTANT ? 1 : operands[row];
    }

    // Visits all of each quad that has a live row.
    template <class Visit> DEVICE void each(Visit visit) const {
#pragma unroll
        for (u32 first = 0; first < 4 * QUADS; first += 4)
            if (live >> first & 15)
#pragma unroll
                for (u32 row = first; row < first + 4; row++)
                    visit(row);
    }
};

// A warp takes the runs of 32 tiles as one list of quads, so its lanes are busy however long the runs are. Where the
// tiles are few, several warps share a list. With IN_ORDER, every warp calls `visit` equally often.
template <class Visit>
DEVICE void walk_bucket(const split_buffers &buffers, u32 bucket, tile_range tiles, u32 slice, Visit visit) {
    u32 sharers = 1;
    while (sharers < WARPS && (u64)(tiles.end - tiles.first) * sharers < 3 * THREADS)
        sharers *= 2;
    const u32 tile_step = THREADS / sharers;
    u32 next_tile = tiles.first + warp() / sharers * 32, first_tile = 0;
    bucket_run run = {}, coming = run_in(buffers, bucket, next_tile + lane(), tiles.end);
    u32 quads_through = 0, quads = 0, next_quad = 0;
#pragma unroll 1
    for (;; next_quad += 32 * QUADS * sharers) {
        for (; next_quad >= quads && next_tile < tiles.end; next_quad = warp() % sharers * 32 * QUADS) {
            run = coming, first_tile = next_tile, next_tile += tile_step;
            coming = run_in(buffers, bucket, next_tile + lane(), tiles.end);
            quads_through = count_through(run.end > run.start ? (run.end + 3) / 4 - run.start / 4 : 0);
            quads = shuffle(quads_through, 31);
        }
        if (IN_ORDER ? !__syncthreads_or(next_quad < quads) : next_quad >= quads)
            return;

        bucket_rows held = {};
#pragma unroll
        for (u32 k = 0; k < QUADS; k++) {
            const u32 quad = next_quad + 32 * k + lane();
            u32 holder = 0;
#pragma unroll
            for (u32 step = 16; step > 0; step /= 2)
                holder += shuffle(quads_through, holder + step - 1) <= quad ? step : 0;
            const u32 bounds = shuffle(run.end << 16 | run.start, holder), start = bounds & 0xffff, end = bounds >> 16;
            const u32 first = 4 * ((end + 3) / 4 - (shuffle(quads_through, holder) - quad));
            held.quads[k] = (u64)(first_tile + holder) * (TILE / 4) + first / 4;
            if (quad < quads)
                held.live |= (15u << (max(start, first) - first) & ((1u << min(end - first, 4u)) - 1)) << 4 * k;
        }
        group_key keys[4 * QUADS];
        held.load(buffers.keys(), keys);
#pragma unroll
        for (u32 row = 0; row < 4 * QUADS; row++) {
            held.groups[row] = keys[row] % TABLE_GROUPS;
            if (BUCKET_SLICES > 1 && keys[row] / TABLE_GROUPS % BUCKET_SLICES != slice)
                held.live &= ~(1u << row);
        }
        visit(held);
    }
}

DEVICE void find_scales(const table_args &args, const split_buffers &buffers, const bucket_rows &held) {
    each_aggregate(args, [&](auto aggregate) {
        typedef cells_of<decltype(aggregate)> cells;
        if constexpr (cells::KIND == FLOAT_SUM) {
            typename cells::operand values[4 * QUADS];
            held.load_operands(buffers, aggregate, values);
            u32 greatest = 0;
            held.each([&](u32 row) {
                greatest = max(greatest, cells::fixed::level_of(values[row]));
                cells::raise(held.groups[row], values[row]);
            });
            if (RARELY(greatest == cells::fixed::TOP))
                held.each([&](u32 row) { cells::mark(held.groups[row], values[row]); });
        }
    });
}

DEVICE void add_rows(const table_args &args, const split_buffers &buffers, const bucket_rows &held) {
    each_aggregate(args, [&](auto aggregate) {
        typedef cells_of<decltype(aggregate)> cells;
        typename cells::operand values[4 * QUADS];
        held.load_operands(buffers, aggregate, values);
        if constexpr (cells::KIND == CUSTOM) {
            cells::add_in_order(aggregate, held.groups, values, held.live);
        } else if constexpr (cells::KIND == FLOAT_SUM) {
            u32 scales[4 * QUADS] = {};
            held.each([&](u32 row) { scales[row] = cells::wanted_scales()[held.groups[row]]; });
            held.each([&](u32 row) { cells::add_real(held.groups[row], values[row], scales[row]); });
        } else {
            held.each([&](u32 row) { cells::add(held.groups[row], values[row]); });
        }
    });
}

// The places for parts come first in the grid, since they have the most rows.
DEVICE void aggregate_buckets(const table_args &args, const split_buffers &buffers) {
    const u32 place = blockIdx.x / BUCKET_SLICES, slice = blockIdx.x % BUCKET_SLICES;
    const bool is_part = place < buffers.most_parts;
    if (!is_part)
        clear_table(args);
    enter_kernel();
    u32 bucket = place - buffers.most_parts;
    tile_range tiles = {0, (u32)((input_count(args.input) + TILE - 1) / TILE)};
    if (is_part) {
        const bucket_part part = find_part(args, buffers, place);
        if (threadIdx.x == 0 && slice == 0)
            buffers.parts[place] = part;
        if (!part.count)
            return;
        clear_table(args);
        bucket = part.bucket, tiles = tiles_of_part(buffers, part, tiles.end);
    } else if (buffers.most_parts && bucket_totals(args)[bucket] > buffers.quota) {
        return;
    }
    const u32 first_group = bucket * BUCKET_GROUPS + slice * TABLE_GROUPS;
    if (first_group >= group_count(args))
        return;
    __syncthreads();

    if (SCALES_BYTES > 0) {
        walk_bucket(buffers, bucket, tiles, slice, [&](const bucket_rows &held) { find_scales(args, buffers, held); });
        __syncthreads();
    }
    walk_bucket(buffers, bucket, tiles, slice, [&](const bucket_rows &held) { add_rows(args, buffers, held); });
    __syncthreads();
    const u32 groups = min(group_count(args) - first_group, TABLE_GROUPS);
    if (is_part)
        read_table(args, groups, [&](auto aggregate, u32 group, auto total) {
            (buffers.table_of(aggregate, place) + slice * TABLE_GROUPS)[group] = total;
        });
    else
        read_table(args, groups,
                   [&](auto aggregate, u32 group, auto total) { write_result(aggregate, first_group + group, total); });
}
