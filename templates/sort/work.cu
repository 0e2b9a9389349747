// What one kernel leaves for the next, in the call's buffers. gen/sort/schedule.lua sizes each list.
//
// A range is items that are sorted among themselves: a segment, or a bucket of one. A giant is a range that is
// scattered into buckets first. Any other range that is too long for a block is cut into tiles, each of which is put in
// the order of its bins. One bin's items in one tile are a piece. A task is one block's job in sort/finish.cu: usually
// to gather one bin's pieces from all the tiles, and sort them.
//@ include("sort/payload.cu")

constexpr u32 BINS = $geometry.bins; // the one after the last that is used takes the padding
constexpr u32 TILE_ITEMS = $geometry.tile_rows, TILE = THREADS * TILE_ITEMS;
constexpr u32 TASK_ITEMS = $items, CAPACITY = THREADS * TASK_ITEMS; // what a block sorts at once
constexpr u32 MEAN_TASK = $geometry.mean_task;
constexpr bool BY_OFFSETS = $(problem.by == "offsets");

struct range {
    u64 start;
    position count;
};

struct giant_record {
    range whole;
    u32 first_chunk, first_tile;
};

enum : u32 {
    IN_BUFFER = 1, // else the items are still in the input
    GATHERS = 2,   // the task's items are a bin's pieces, and not the whole range
    EVEN = 8,      // see sort/search.cu
    COPIES = 4     // the items are in order already
};

struct binning {
    u32 bins, flags;
};

struct alignas(16) task {
    u64 start; // of its range
    position count;
    u32 first_tile;
    u32 share, shares; // items that are only copied are dealt to `shares` tasks, of which this is `share`
    u32 bin, flags;
};

struct alignas(16) tile_record {
    u64 start;
    u32 count;
    u32 first_index; // its place in its range
    u64 first_task;  // of its range, whose splitters lie at the same place
    binning chosen;  // with the flag IN_BUFFER too
};

// How many entries each list has.
struct list_lengths {
    u64 long_items;
    u32 giants, chunks, giant_tiles, ranges, tiles, tasks;
};

// What bins of one size need in place of splitters: see sort/search.cu.
//@ if problem.item.kind == "float" then
constexpr u32 SCALE_CELLS = 64;

struct alignas(16) even_scale {
    u32 cells[SCALE_CELLS]; // high half: a cell's first bin; low half: how many it spans; both in 64ths
    real greatest;
    float per_width;
};
//@ else
struct alignas(16) even_scale {
    ordinal least, greatest;
};
//@ end

struct giant_splitters {
    even_scale scale;
    binning chosen;
    ordinal lasts[BINS];
};

struct work {
    source buffer;
    item_bits *spare_keys;
    list_lengths *lengths;
    giant_record *giants;
    u32 *chunk_giants;
    giant_splitters *splitters;
    u32 *tile_counts;       // for each tile of a giant and each bin, the items in its chunk's earlier tiles
    position *chunk_counts; // for each chunk and bin, its items, and then those of its giant's earlier chunks
    position *totals;       // for each giant and bin
    range *ranges;
    tile_record *tiles;
    ordinal *lasts;
    even_scale *scales; // at the place of a range's first tile
    u16 *piece_starts;  // for each tile, BINS
    task *tasks;
    u32 chunk_tiles;
};

// The parameters of every kernel that uses `work`. Each kernel says what `stage` means to it.
#define WORK_PARAMETERS                                                                                                \
    const sort_args args, item_bits *keys, u8 *values, carried_index *indices, item_bits *spare_keys,                  \
        list_lengths *lengths, giant_record *giants, u32 *chunk_giants, giant_splitters *splitters, u32 *tile_counts,  \
        position *chunk_counts, position *totals, range *ranges, tile_record *tiles, ordinal *lasts,                   \
        even_scale *scales, u16 *piece_starts, task *tasks, u32 chunk_tiles, u64 stage
#define WORK                                                                                                           \
    {{keys, values, indices},                                                                                          \
     spare_keys,                                                                                                       \
     lengths,                                                                                                          \
     giants,                                                                                                           \
     chunk_giants,                                                                                                     \
     splitters,                                                                                                        \
     tile_counts,                                                                                                      \
     chunk_counts,                                                                                                     \
     totals,                                                                                                           \
     ranges,                                                                                                           \
     tiles,                                                                                                            \
     lasts,                                                                                                            \
     scales,                                                                                                           \
     piece_starts,                                                                                                     \
     tasks,                                                                                                            \
     chunk_tiles}

DEVICE source source_at(const sort_args &args, const work &left, u32 flags, u64 start) {
    const bool is_in_buffer = flags & IN_BUFFER;
    const source input = input_of(args);
    return advanced(source{is_in_buffer ? left.buffer.keys : input.keys,
                           is_in_buffer ? left.buffer.values : input.values,
                           is_in_buffer ? left.buffer.indices : nullptr},
                    start);
}

DEVICE range row_at(const sort_args &args, u64 row) {
    const bounds own = segment_at(args, row);
    return {own.first, (position)(own.end - own.first)};
}

// Without offsets, every row is a giant, and has as many chunks as the longest.
DEVICE u32 giant_count(const sort_args &args, const work &left) {
    return BY_OFFSETS ? left.lengths->giants : (u32)args.segments;
}

DEVICE u32 tiles_of(const sort_args &args, position count) {
    return (u32)ceil_div(BY_OFFSETS ? count : (position)args.length, TILE);
}

DEVICE u32 chunks_of(const sort_args &args, const work &left, position count) {
    return ceil_div(tiles_of(args, count), left.chunk_tiles);
}

DEVICE giant_record giant_at(const sort_args &args, const work &left, u32 giant) {
    if (BY_OFFSETS)
        return left.giants[giant];
    return {row_at(args, giant), giant * chunks_of(args, left, 0), giant * tiles_of(args, 0)};
}

// The block lists a range that needs no splitting, for `shares` tasks.
DEVICE void list_direct_tasks(task *tasks, u32 shares, range whole, u32 flags) {
#pragma unroll 1
    for (u32 k = threadIdx.x; k < shares; k += THREADS)
        tasks[k] = {whole.start, whole.count, 0, k, shares, 0, flags};
}
