// Puts each tile of the ranges in the order of its bins, in the buffer, and notes where each bin's piece starts.
//@ include("sort/split.cu")
//@ include("sort/sampler.cu")

struct partition_room {
    bin_search search;
    union {
        tile_split<false> split;
        //@ if geometry.samples_in_tiles then
        sampler samples;
        //@ end
    };
};

// `stage` is how many tiles there may be. With `samples_in_tiles` every block of a row takes the same sample, which
// saves a launch. The row's first block lists its tasks.
KERNEL wt_sort_partition(WORK_PARAMETERS) {
    partition_room &room = shared_room<partition_room, $geometry.shared.partition>();
    const work left = WORK;
    enter_kernel();
    const u32 tile_count = $geometry.has_lists ? left.lengths->tiles : (u32)stage;
    for (u32 tile = blockIdx.x; tile < stage; tile += gridDim.x) {
        //@ if geometry.samples_in_tiles then
        const u32 row_tiles = ceil_div((u32)args.length, TILE), row = tile / row_tiles,
                  before = tile % row_tiles * TILE;
        const range whole = row_at(args, row);
        const tile_record own = {whole.start + before, min(max(whole.count, before) - before, TILE), before, 0, {0, 0}};
        const u32 row_slots = slots_for((u32)args.length), tasks_needed = slots_for(whole.count);
        if (!whole.count && !before)
            room.samples.list_tasks(left.tasks + (u64)row * row_slots, row_slots, whole, 0, 0, {0, 0});
        //@ else
        const tile_record own = left.tiles[tile];
        //@ end
        if (tile >= tile_count)
            break;
        if (!own.count)
            continue;
        const source from = source_at(args, left, own.chosen.flags, own.start);
        const share<TILE_ITEMS> mine(own.count);
        item_bits loaded[TILE_ITEMS];

        //@ if geometry.samples_in_tiles then
        prefetch_lines<sizeof(item_bits)>(from.keys, own.count);
        prefetch_tile_payload(from, own.count);
        const binning chosen = room.samples.choose(input_of(args).keys + whole.start, whole.count, tasks_needed,
                                                   even_bins_for(whole.count), (u32)args.seed);
        load_tile(from.keys, mine, loaded);
        if (!before)
            room.samples.list_tasks(left.tasks + (u64)row * row_slots, row_slots, whole, tile, tasks_needed, chosen);
        const bin_search::finder search = room.search.prepare(room.samples.lasts, room.samples.scale, chosen);
        room.split.ranks.clear();
        __syncthreads();
        //@ else
        const binning chosen = own.chosen;
        load_tile(from.keys, mine, loaded);
        prefetch_tile_payload(from, own.count);
        room.split.ranks.clear();
        const bin_search::finder search =
            room.search.prepare(left.lasts + own.first_task, left.scales[tile - own.first_index / TILE], chosen);
        //@ end

        u32 slots[TILE_ITEMS];
        search.find(loaded, slots);
        u16 *const starts = left.piece_starts + (u64)tile * BINS;
        room.split.arrange(mine, loaded, slots, chosen.bins,
                           [=](u32 bin, u32 start, u32) { starts[bin] = (u16)start; });
        room.split.write(from, advanced(left.buffer, own.start), mine, own.first_index, true);
        __syncthreads();
    }
}
